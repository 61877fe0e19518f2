import { LAUNCH, VIEWPORT } from './browser.mjs';

export default {
  retries: 1,
  workers: 1,
  use: { launchOptions: LAUNCH, viewport: VIEWPORT },
  reporter: [
    ['json', { outputFile: 'results.json' }],
    ['junit', { outputFile: 'junit.xml' }],
    ['@midscene/web/playwright-reporter'],
  ],
};
