export { DemoFolder, writeDemoFiles } from './folder.js';
export { DEMO_SUITES, demoConfig, generateHistory, generateRound } from './history.js';
export { addRoundsUntil, demoSettings } from './run.js';
