/** The committed dashboards, run on a real server and shown by Grafana's own code. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PROJECT } from './files.js';
import { grafanaPage } from './grafana-page.js';

const FOLDER = join(PROJECT, 'grafana-dashboards');

/** The committed JSON, by file name without its ending. */
export const DASHBOARDS = Object.fromEntries(
  readdirSync(FOLDER)
    .filter((name) => name.endsWith('.json'))
    .map((name) => [name.slice(0, -5), JSON.parse(readFileSync(join(FOLDER, name), 'utf8'))]),
);

export function panelsOf(dashboard) {
  return dashboard.panels.filter(({ type }) => type !== 'row');
}

export function linksOf({ fieldConfig }) {
  return fieldConfig.overrides.flatMap(({ matcher, properties }) =>
    properties.flatMap(({ id, value }) =>
      id === 'links' ? value.map((link) => ({ ...link, column: matcher.options })) : [],
    ),
  );
}

/** Each variable as it stands when the dashboard is first opened. */
export function defaultVariables(dashboard) {
  return Object.fromEntries(dashboard.templating.list.map(({ name, current }) => [name, current.value]));
}

function parseValue(text) {
  return Number(text.replace('Inf', 'Infinity'));
}

/**
 * A dashboard open on a server that has Prometheus's API. Times are epoch milliseconds; `to` is by default the
 * moment at which a panel is asked for. `name` may be a dashboard itself.
 */
export function openDashboard(name, server, { rangeMs, to, intervalMs = rangeMs / 20, ...chosen }) {
  const dashboard = DASHBOARDS[name] ?? name;
  const [range, interval] = [rangeMs, intervalMs].map((ms) => Math.ceil(ms / 1000));
  const viewNow = (end = to ?? Date.now()) => ({
    from: end - range * 1000,
    to: end,
    variables: dashboard.templating.list.map(({ name, current, allValue, includeAll }) => {
      const value = chosen[name] ?? current.value;
      return { name, value, text: value, allValue, includeAll };
    }),
    builtIn: {
      __range: `${range}s`,
      __range_s: range,
      __interval: `${interval}s`,
      __rate_interval: `${Math.max(interval + 1, 4)}s`,
    },
  });
  const call = async (...args) => (await grafanaPage()).call(...args);
  const interpolate = (text) => call('interpolate', text, viewNow());
  const aligned = (ms) => Math.floor(ms / 1000 / interval) * interval;
  const panel = (title) => {
    const found = panelsOf(dashboard).find((each) => each.title === title);
    if (!found) throw new Error(`${dashboard.title} has no panel "${title}"`);
    return found;
  };
  /** `[{ labels, times, values }]`. Grafana rounds both ends of a graph down to a whole interval. */
  const run = async ({ expr, instant }, view = viewNow()) => {
    const query = await interpolate(expr);
    const { result } = instant
      ? await server.api('query', { query, time: view.to / 1000 })
      : await server.api('query_range', {
          query,
          start: aligned(view.from),
          end: aligned(view.to),
          step: interval,
          nocache: 1,
        });
    return result.map(({ metric, value, values = [value] }) => ({
      labels: metric,
      times: values.map(([time]) => time * 1000),
      values: values.map(([, text]) => parseValue(text)),
    }));
  };
  const answersOf = ({ targets = [] }, view) => Promise.all(targets.map((each) => run(each, view)));
  const show = async (how, title, view = viewNow()) =>
    call(how, panel(title), await answersOf(panel(title), view), view);
  return {
    dashboard,
    interpolate,
    run,
    /** The results of a panel's first query. */
    series: (title) => run(panel(title).targets[0]),
    /** A stat panel's figures, by their names. `as` is `value`, or `text` for what is written. */
    stat: async (title, as = 'value') =>
      Object.fromEntries((await show('figures', title)).map((figure) => [figure.name, figure[as]])),
    /** A table's rows, by the headings of their columns. */
    table: async (title) => (await show('table', title)).rows,
    /** The URL of every data link in every row of a table. */
    links: async (title) => (await show('table', title)).links,
    /** Draws every panel, and resolves to what each shows, by its title. */
    async draw() {
      const view = viewNow();
      const answers = [];
      for (const each of dashboard.panels) answers.push(await answersOf(each, view));
      await call('draw', dashboard.panels, answers, view);
      // The icons take room in the headings, and come by themselves.
      const { page } = await grafanaPage();
      await page.waitForFunction(() =>
        [...globalThis.document.querySelectorAll('[role=columnheader] svg')].every((icon) => icon.firstChild),
      );
      return call('read');
    },
  };
}
