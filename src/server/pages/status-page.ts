import type { Status } from '../api/status.js';
import { type Content, html, joined } from './html.js';
import type { Page } from './layout.js';
import { ago, badge, notice, section, table, type View } from './parts.js';
import { runTable } from './run-table.js';
import { codeText, counted, numberText } from './text.js';

/** What may explain a missing run or trace. Each links to its section of the same page. */
export function statusNotices({
  isReady,
  storageError,
  folders,
  unreadableCount,
  destinations,
  metricsDestination,
}: Status): Content {
  const missing = folders.filter(({ exists }) => !exists).length;
  const down = destinations.filter(({ isUp, state }) => !isUp && state !== 'untried').length;
  const problems = joined([
    missing > 0 && html`<a href="#folders">${counted(missing, 'watched folder')} missing or unreadable</a>`,
    unreadableCount > 0 && html`<a href="#unreadable">${counted(unreadableCount, 'unreadable file')}</a>`,
    down > 0 && html`<a href="#destinations">${counted(down, 'trace destination')} failing</a>`,
    metricsDestination?.state === 'failing' &&
      html`<a href="#metrics">the metrics destination is failing</a>`,
  ]);
  return [
    storageError !== undefined && notice('bad', `Results cannot be stored. ${storageError}`),
    !isReady &&
      notice('info', 'The files found at start are still being recorded, so this is not yet everything.'),
    problems.length > 0 && notice('warn', ['Needs attention: ', problems]),
  ];
}

function folderTable({ folders }: Status): Content {
  if (folders.length === 0) return html`<p class="empty">No folder is watched.</p>`;
  return table(
    ['Folder', 'State', 'Cause', 'Suite', 'Files waiting'],
    folders.map(({ path, suite, exists, error, hasEvents, filesPending }) => [
      html`<code>${path}</code>`,
      exists
        ? badge(hasEvents ? 'good' : 'warn', hasEvents ? 'watched' : 'sweeps only')
        : badge('bad', error && error.code !== 'ENOENT' ? 'unreadable' : 'missing'),
      error?.message,
      suite,
      numberText(filesPending),
    ]),
  );
}

function destinationBadge(state: string, isUp: boolean): Content {
  return state === 'untried'
    ? badge('warn', 'not yet tried')
    : badge(isUp ? 'good' : 'bad', isUp ? 'up' : 'failing');
}

function errorText(view: View, error: { message: string; time: number } | undefined): Content {
  return error ? html`${error.message} <span class="muted small">${ago(view, error.time)}</span>` : 'none';
}

function destinationTable(view: View, { destinations }: Status): Content {
  if (destinations.length === 0) {
    return html`<p class="empty">
      Traces are not sent anywhere. To send them, set <code>OTEL_EXPORTER_OTLP_ENDPOINT</code> or
      <code>traces.destinations</code>.
    </p>`;
  }
  return table(
    ['Destination', 'State', 'Spans waiting', 'Sent', 'Dropped', 'Last error'],
    destinations.map(({ name, protocol, endpoint, state, isUp, pending, sent, dropped, lastError }) => [
      html`${name} <span class="muted small">${protocol} · ${endpoint}</span>`,
      destinationBadge(state, isUp),
      numberText(pending),
      numberText(sent),
      dropped
        .filter(({ spans }) => spans > 0)
        .map(({ reason, spans }) => `${numberText(spans)} ${codeText(reason)}`)
        .join(', ') || '0',
      errorText(view, lastError),
    ]),
  );
}

function metricsTable(view: View, { metricsDestination }: Status): Content {
  if (!metricsDestination)
    return html`<p class="empty">
      Metrics are not pushed anywhere. They are served at <a href="${view.root}metrics">/metrics</a>.
    </p>`;
  const { endpoint, state, lastSuccessTime, lastError } = metricsDestination;
  return table(
    ['Destination', 'State', 'Last accepted', 'Last error'],
    [
      [
        endpoint,
        destinationBadge(state, state === 'up'),
        lastSuccessTime === undefined ? 'never' : ago(view, lastSuccessTime),
        errorText(view, lastError),
      ],
    ],
  );
}

function showAllLink(shown: number, total: number, href: string): Content {
  return (
    total > shown &&
    html`<p class="muted">${shown} of ${numberText(total)}. <a href="${href}">See more</a></p>`
  );
}

/** `limit` shortens the two lists that can be long. */
export function statusSections(view: View, status: Status, limit?: number): Content {
  const openRuns = status.openRuns.slice(0, limit);
  const unreadable = status.unreadable.slice(0, limit);
  const unreadableRows = unreadable.map(({ path, reason, message, since }) => [
    html`<code>${path}</code>`,
    badge('warn', codeText(reason)),
    message,
    ago(view, since),
  ]);
  return html`<section id="folders">
      <h2>Watched folders</h2>
      ${folderTable(status)}
    </section>
    <section id="open">
      <h2>Open runs</h2>
      ${
        openRuns.length === 0
          ? html`<p class="empty">None. A run enters the trends when it closes.</p>`
          : runTable(view, openRuns)
      }
      ${showAllLink(openRuns.length, status.openRunCount, `${view.root}runs?state=open`)}
    </section>
    <section id="unreadable">
      <h2>Unreadable files</h2>
      ${
        unreadable.length === 0
          ? html`<p class="empty">
              None. To see what is read from a folder, run <code>testrun-exporter inspect</code> on it.
            </p>`
          : table(['File', 'Reason', 'Cause', 'Changed'], unreadableRows)
      }
      ${
        limit === undefined
          ? status.unreadableCount > unreadable.length &&
            html`<p class="muted">
              ${unreadable.length} of ${numberText(status.unreadableCount)}. The log names all.
            </p>`
          : showAllLink(unreadable.length, status.unreadableCount, `${view.root}status#unreadable`)
      }
    </section>
    <section id="destinations">
      <h2>Trace destinations</h2>
      ${destinationTable(view, status)}
    </section>
    ${section('metrics', 'Metrics destination', metricsTable(view, status))}`;
}

export function statusPage(view: View, status: Status): Page {
  const body = html`<h1>Status</h1>
    ${statusNotices(status)}${statusSections(view, status)}`;
  return { title: 'Status', section: 'Status', body };
}
