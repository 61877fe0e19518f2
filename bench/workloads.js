/** Synthetic reports, the same on every run. */
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const START = Date.UTC(2026, 0, 1);
const STEP_TITLES = [
  'Open the catalogue',
  'Sign in',
  'Search for a title',
  'Verify the result list',
  'Add a book to the basket',
  'Fill in the address',
  'Pay by card',
  'Verify the confirmation',
];

const STEPS = STEP_TITLES.length;
const ACTIONS = 3;

function randomFrom(seed) {
  let state = seed + 1;
  return () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}

const iso = (time) => new Date(time).toISOString();
const seconds = (ms) => `${(ms / 1000).toFixed(3)}s`;

function action(index, time, ms, random) {
  const isTyping = index === 1;
  return {
    name: ['left click', 'type', 'screenshot'][index],
    type: ['click', 'type', 'screenshot'][index],
    ...(isTyping
      ? { text: 'synthetic-pw-4821' }
      : {
          xCoordinate: Math.floor(random() * 1280),
          yCoordinate: Math.floor(random() * 720),
          button: 'left',
        }),
    llmMessage: 'The control that this step needs is on screen, so that is the one to use.',
    screenshotUrl: `screenshots/${Math.floor(random() * 1e9)}.png`,
    startTime: iso(time),
    duration: seconds(ms),
    beforeUrl: 'https://books.example.com/basket?session=synthetic-0042',
    afterUrl: 'https://books.example.com/checkout',
    element: isTyping
      ? { tagName: 'INPUT', type: 'password', name: 'password', value: 'synthetic-pw-4821' }
      : { tagName: 'BUTTON', dataTestid: 'next', textContent: 'Continue' },
  };
}

function test(index, startTime, random) {
  const fails = random() < 0.05;
  let time = startTime;
  const steps = STEP_TITLES.map((title, position) => {
    const isCheck = title.startsWith('Verify');
    const draw = random();
    const [executionMode, cacheStatus] = isCheck
      ? [1, 4]
      : draw < 0.8
        ? [2, 1]
        : draw < 0.9
          ? [3, 7]
          : [1, 2];
    const [llmMs, actionMs] = [
      executionMode === 2 ? 0 : 1000 + Math.floor(random() * 2000),
      50 + Math.floor(random() * 400),
    ];
    const ms = llmMs + ACTIONS * actionMs;
    const isFailing = fails && position === STEPS - 1;
    time += ms;
    return {
      title,
      stepType: isCheck ? 3 : 1,
      status: isFailing ? 3 : 2,
      executionMode,
      cacheStatus,
      startTime: iso(time - ms),
      duration: seconds(ms),
      explanation: isFailing ? 'No confirmation was shown.' : 'The step did what it says.',
      profilingMetrics: {
        totalDuration: seconds(ms),
        llmDuration: seconds(llmMs),
        toolDuration: seconds(ms - llmMs),
        attempts: 1,
      },
      actions: Array.from({ length: ACTIONS }, (_, at) =>
        action(at, time - (ACTIONS - at) * actionMs, actionMs, random),
      ),
    };
  });
  return {
    id: `tptest_${index}`,
    title: `Purchase flow ${index}`,
    status: fails ? 3 : 2,
    platform: 'Linux - Chrome',
    viewport: { width: 1280, height: 720 },
    startTime: iso(startTime),
    duration: seconds(time - startTime),
    llmMetrics: {
      promptTokens: 9000 + Math.floor(random() * 9000),
      completionTokens: 300,
      anthropicCachedInputTokens: 2000,
    },
    steps,
  };
}

export function pilotReport(number, testCount) {
  const random = randomFrom(number);
  const startTime = START + number * 600_000;
  const tests = Array.from({ length: testCount }, (_, index) => test(index, startTime + index * 250, random));
  return JSON.stringify({ id: `tpreport_${number}`, startTime: iso(startTime), duration: '60s', tests });
}

export function write(path, content) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return Buffer.byteLength(content);
}

/** Writes a report to a folder of its own for each run. */
export function writePilotRuns(root, runCount, testCount, firstNumber = 0) {
  let bytes = 0;
  for (let number = firstNumber; number < firstNumber + runCount; number++) {
    bytes += write(
      join(root, `run-${String(number).padStart(6, '0')}`, 'report.json'),
      pilotReport(number, testCount),
    );
  }
  return {
    bytes,
    tests: runCount * testCount,
    spans: runCount * (1 + testCount * (1 + STEPS * (1 + ACTIONS))),
  };
}

/** One run as Surefire writes it, a file a class. */
export function writeJunitRun(root, fileCount, caseCount) {
  const random = randomFrom(0);
  for (let file = 0; file < fileCount; file++) {
    const name = `com.example.books.Feature${file}Test`;
    const cases = Array.from({ length: caseCount }, (_, index) => {
      const failure =
        random() < 0.02 ? '<failure message="expected 2 but was 3">at Feature.java:42</failure>' : '';
      return `  <testcase name="handlesCase${index}" classname="${name}" time="${(random() / 50).toFixed(3)}">${failure}</testcase>\n`;
    });
    const head = `<testsuite name="${name}" tests="${caseCount}" time="1" timestamp="${iso(START + file * 1000)}">`;
    write(
      join(root, `TEST-${name}.xml`),
      `<?xml version="1.0" encoding="UTF-8"?>\n${head}\n${cases.join('')}</testsuite>\n`,
    );
  }
  return { tests: fileCount * caseCount };
}
