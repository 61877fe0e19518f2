import {
  FAILURE_STATUSES,
  type FailureStatus,
  findingText,
  type GateAnswer,
  type GateFailure,
} from '../../history/gate/index.js';
import { countOf, groupBy, isHttpUrl } from '../../model/index.js';
import { printable } from '../output.js';

const MOST_CAUSES = 10;
const MOST_TESTS = 5;
const LONGEST_TEXT = 300;
const TITLES: Record<FailureStatus, string> = {
  new: 'New',
  known: 'Known',
  flaky: 'Flaky',
  quarantined: 'Quarantined',
};

/** A code span, in which Markdown, HTML, addresses and @mentions all stay text. CI services obey `##[` even there. */
function quoted(text: string): string {
  const short = text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT)}…` : text;
  const line = printable(short.replace(/\s+/g, ' ').trim()).replace(/##(?=\w*\[)/g, '## ');
  const fence = '`'.repeat(1 + Math.max(0, ...(line.match(/`+/g) ?? []).map((run) => run.length)));
  return fence.length > 1 || line === '' ? `${fence} ${line} ${fence}` : fence + line + fence;
}

function link(label: string, url: string | undefined): string | undefined {
  if (url === undefined || !isHttpUrl(url)) return undefined;
  const escape = (found: string): string => `%${found.charCodeAt(0).toString(16).padStart(2, '0')}`;
  return `[${label}](${new URL(url).href.replace(/[()<>`\\\s]|(?<=#.*)[#[]/g, escape)})`;
}

function testLine(failure: GateFailure, root: string | undefined): string {
  const { name, variant, owner, status, why, key, traceLink, baselineKey, artifacts = [] } = failure;
  const page = (of: string | undefined): string | undefined =>
    root && of && `${root}/tests/${encodeURIComponent(of)}`;
  const parts = [
    [name, variant].flatMap((text) => (text === undefined ? [] : quoted(text))).join(' '),
    status === 'quarantined' ? quoted(why) : why,
    owner && quoted(owner),
    link('details', page(key)),
    link('span', traceLink),
    link('baseline', page(baselineKey)),
    ...artifacts.map(({ kind, url }) => link(/^[a-z]+$/.test(kind) ? kind : 'file', url)),
  ];
  return `  - ${parts.filter(Boolean).join(' · ')}`;
}

function causeLines(failures: readonly GateFailure[], root: string | undefined): string[] {
  const causes = [...groupBy(failures, ({ cause }) => cause?.id).values()].sort(
    (a, b) => b.length - a.length,
  );
  const lines = causes.slice(0, MOST_CAUSES).flatMap((tests) => {
    const message = tests[0]?.cause?.message;
    return [
      `- ${message === undefined ? 'No error message' : quoted(message)}`,
      ...tests.slice(0, MOST_TESTS).map((failure) => testLine(failure, root)),
      ...(tests.length > MOST_TESTS ? [`  - and ${tests.length - MOST_TESTS} more`] : []),
    ];
  });
  const rest = causes.slice(MOST_CAUSES);
  return rest.length > 0
    ? [...lines, `- and ${countOf(rest.flat().length, 'more test')}, of ${countOf(rest.length, 'cause')}`]
    : lines;
}

/** The lines of the Markdown report. `root` is the exporter's address. */
export function reportOn(
  { verdict, findings, failures, judged, notes }: GateAnswer,
  root?: string,
): string[] {
  const byStatus = groupBy(failures, ({ status }) => status);
  const statuses = FAILURE_STATUSES.flatMap((status) => {
    const own = byStatus.get(status);
    return own ? [[status, own] as const] : [];
  });
  const sizes = [
    judged.cases > 0 && countOf(judged.cases, 'case'),
    judged.scenarios > 0 && countOf(judged.scenarios, 'scenario'),
  ];
  const tally = statuses.map(([status, own]) => `${own.length} ${status}`).join(', ');
  const paragraphs = [
    [`## Gate: ${verdict === 'block' ? 'blocked' : 'passed'}`],
    findings.map(
      (finding) =>
        `- **${finding.action === 'block' ? 'Blocks' : 'Warning'}:** ${findingText(finding, quoted)}`,
    ),
    [
      [`Judged ${sizes.filter(Boolean).join(' and ') || 'nothing'}${tally && `: ${tally}`}.`, ...notes].join(
        ' ',
      ),
    ],
    ...statuses.flatMap(([status, own]) => [[`### ${TITLES[status]}`], causeLines(own, root)]),
  ];
  return paragraphs.flatMap((lines) => (lines.length > 0 ? ['', ...lines] : [])).slice(1);
}
