export default {
  workers: 1,
  // A busy machine must not fail a test. The outer test has the only time limit.
  timeout: 0,
  outputDir: `${process.env.RESULTS}/test-results`,
  reporter: [['json', { outputFile: `${process.env.RESULTS}/results.json` }]],
  captureGitInfo: { commit: true, diff: false },
  use: {
    baseURL: process.env.SHOP_URL,
    trace: 'on',
    viewport: { width: 400, height: 300 },
    launchOptions: JSON.parse(process.env.LAUNCH_OPTIONS),
  },
};
