/** Synthetic Midscene dumps. Times are seconds after `AGENT_START`. */
export const AGENT_START = Date.parse('2026-11-02T02:00:00Z');
export const FROM_CACHE = { hitBy: { from: 'Cache' } };
export const FROM_MODEL = {
  usage: { model_name: 'vl', prompt_tokens: 100, completion_tokens: 5, time_cost: 300 },
};

export const task = (type, subType, fields) => ({ type, subType, status: 'finished', ...fields });

/** Its tasks take half a second each, one after another. */
export function execution(name, tasks, at = 0) {
  const timed = tasks.map((each, index) => {
    const start = AGENT_START + at * 1000 + index * 500;
    return { timing: { start, end: start + 500 }, ...each };
  });
  return { id: `${name} at ${at}`, name, tasks: timed };
}

export function tap(prompt, { at, ...locate } = {}) {
  const action = task('Action Space', 'Tap', locate.status === 'failed' ? { status: 'cancelled' } : {});
  return execution(
    `Tap - ${prompt}`,
    [task('Planning', 'Locate', { param: { prompt }, ...locate }), action],
    at,
  );
}

export const dumpOf = (executions, fields) => ({ groupName: 'Checkout', executions, ...fields });

export function reportOf(dumps, { isDestroyed = true, viewer = '' } = {}) {
  const scripts = dumps.map((dump) => {
    const text = typeof dump === 'string' ? dump : JSON.stringify(dump).replaceAll('<', '__midscene_lt__');
    return `<script type="midscene_web_dump" data-group-id="one">${text}</script>\n`;
  });
  const page = `<!doctype html>\n<html><title>Report - Midscene.js</title><script>${viewer}</script></html>\n`;
  return page + scripts.join('') + (isDestroyed ? '<!--\nFor Agent Analysis:\n-->\n' : '');
}
