import { createHash } from 'node:crypto';

export const ALLURE_START = Date.parse('2026-11-02T02:00:00Z');

function uuidOf(text) {
  return createHash('md5')
    .update(text)
    .digest('hex')
    .replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

/** A synthetic result that starts `at` milliseconds after `from`. */
export function allureResult(name, at, { from = ALLURE_START, ms = 100, ...fields } = {}) {
  const start = from + at;
  const failure = { message: 'AssertionError: 41 is not 42' };
  return {
    uuid: uuidOf(`${name} ${start}`),
    historyId: uuidOf(name),
    name,
    status: 'passed',
    statusDetails: fields.status === 'failed' ? failure : {},
    stage: 'finished',
    start,
    stop: start + ms,
    labels: [{ name: 'suite', value: 'Cart' }],
    ...fields,
  };
}

export function allureContainer(children, fixtures) {
  const uuids = children.map(({ uuid }) => uuid);
  return { uuid: uuidOf(JSON.stringify([uuids, fixtures])), children: uuids, ...fixtures };
}

/** Results and containers by the names that their writers give them. */
export function allureFiles(items, directory = 'allure-results') {
  return Object.fromEntries(
    items.map((item) => [`${directory}/${item.uuid}-${item.children ? 'container' : 'result'}.json`, item]),
  );
}
