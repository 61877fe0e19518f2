import { join } from 'node:path';
import { UnreadableError } from '../../model/index.js';
import type { Folder } from '../format.js';
import { asArray, asObject, asObjects, asText, type JsonObject } from '../support/json.js';
import { Losses } from '../support/losses.js';
import { isMeantAsJson } from '../support/meant-as-json.js';
import type { SourceFile } from '../support/source-file.js';
import { type Execution, readExecution } from './execution.js';
import { DumpText, RUNNER_DUMP, scanReport, type ScriptAttributes } from './scripts.js';

const OWN_JSON = [/"groupName"\s*:/, /"executions"\s*:\s*\[/];
const REPORT_TITLE = /<title>\s*(?:Report - Midscene\.js|Midscene (?:Report|Visualizer))\s*<\/title>/i;
/** With `persistExecutionDump`, each execution is also a file beside the report. */
const PIECE = /^(\d+)\.execution\.json$/;
/** What a YAML script had done when one of its documents ended. */
const SNAPSHOT = /^(.+\.html)\.[\w-]+\.json$/;

/** All that one agent did. */
export interface Session {
  name?: string;
  description?: string;
  version?: string;
  /** From the script element, where a merged report has the test runner's verdict. */
  attributes: ScriptAttributes;
  /** A report repeats an execution each time that it moves on. */
  executions: Map<string, Execution>;
  /** Part of it could not be read. */
  isDamaged: boolean;
}

export class Dumps {
  readonly sessions = new Map<string | number, Session>();
  readonly losses: Losses;
  /** The cases of a YAML script or of Midscene's own test runner. */
  runner: JsonObject | undefined;
  /** Nothing more will be added to the file. */
  isFinal = true;
  claims: string[] | undefined;
  private count = 0;

  constructor(path: string) {
    this.losses = new Losses(path);
  }

  add(attributes: ScriptAttributes, parse: () => unknown): void {
    const place = `dump ${++this.count}`;
    if (attributes.type === RUNNER_DUMP) {
      this.runner = this.losses.attempt(place, () => withList(parse(), 'projects'));
      return;
    }
    const dump = this.losses.attempt(place, () => withList(parse(), 'executions'));
    const key = attributes['data-group-id'] ?? this.count;
    const session: Session = this.sessions.get(key) ?? {
      attributes,
      executions: new Map(),
      isDamaged: false,
    };
    this.sessions.set(key, session);
    session.attributes = { ...session.attributes, ...attributes };
    session.name = asText(dump?.groupName) ?? session.name;
    session.description = asText(dump?.groupDescription) ?? session.description;
    session.version ??= asText(dump?.sdkVersion ?? asObjects(dump?.executions)[0]?.sdkVersion);
    const executions = asObjects(dump?.executions).filter(({ tasks }) => Array.isArray(tasks));
    const isWhole = executions.length === asArray(dump?.executions).length;
    if (!isWhole) this.losses.add('invalid', `${place}: an execution has no list of tasks, and was left out`);
    session.isDamaged ||= !dump || !isWhole;
    for (const execution of executions.map(readExecution)) session.executions.set(execution.key, execution);
  }
}

function withList(value: unknown, field: string): JsonObject {
  const dump = asObject(value);
  if (!dump || !Array.isArray(dump[field])) throw new UnreadableError('invalid', `"${field}" is not a list`);
  return dump;
}

export function looksLikeDump(file: SourceFile): boolean {
  return isMeantAsJson(file) && OWN_JSON.every((sign) => sign.test(file.head()));
}

export function looksLikeReport(file: SourceFile): boolean {
  if (file.syntax() !== 'xml') return false;
  return REPORT_TITLE.test(file.head()) || /<script[^<>]*\stype=["']midscene_web_dump/.test(file.head());
}

function dumpsInReport(file: SourceFile): Dumps | undefined {
  const dumps = new Dumps(file.path);
  const { isDestroyed, isClosed } = scanReport(file, (attributes, text) =>
    dumps.add(attributes, () => text.parse()),
  );
  const attributes = [...dumps.sessions.values()].map((session) => session.attributes);
  if (attributes.length === 0 && !dumps.runner && dumps.losses.count === 0) {
    if (!looksLikeReport(file)) return undefined;
    throw new UnreadableError('truncated', 'the report ends before its first dump');
  }
  if (!isClosed && attributes.some((each) => each.is_merged))
    throw new UnreadableError('truncated', 'the merged report ends early');
  dumps.isFinal = isDestroyed || attributes.every((each) => each.playwright_test_status);
  return dumps;
}

function parseLarge(file: SourceFile): unknown {
  const text = new DumpText();
  for (const piece of file.pieces()) text.add(piece);
  return text.parse();
}

/** The files that are parts of a dump. They add nothing to a report beside them. */
function piecesOf(file: SourceFile, folder: Folder): SourceFile[] {
  const report = SNAPSHOT.exec(file.name)?.[1];
  if (report !== undefined && folder.file(join(file.directory, report))) return [];
  if (!PIECE.test(file.name)) return [file];
  const names = folder.list(file.directory).map(({ name }) => name);
  if (names.some((name) => name.endsWith('.html'))) return [];
  return names
    .filter((name) => PIECE.test(name))
    .sort((a, b) => parseInt(a) - parseInt(b))
    .flatMap((name) => folder.file(join(file.directory, name)) ?? []);
}

function dumpsInJson(file: SourceFile, folder: Folder): Dumps | undefined {
  const isSure = looksLikeDump(file);
  const dumps = new Dumps(file.path);
  const pieces = isSure ? piecesOf(file, folder) : [file];
  for (const piece of pieces) {
    const document = isSure ? parseLarge(piece) : piece.jsonIf(() => false);
    // The viewer's own samples are wrapped, with their images.
    const found = asObjects([document].flat()).map((each) => asObject(each.dump) ?? each);
    const isOurs = ({ groupName, executions }: JsonObject): boolean =>
      groupName !== undefined && asObjects(executions).some(({ tasks }) => tasks !== undefined);
    if (!found.some(isOurs)) return undefined;
    for (const dump of found) dumps.add(PIECE.test(piece.name) ? { 'data-group-id': '' } : {}, () => dump);
  }
  dumps.isFinal = !PIECE.test(file.name);
  dumps.claims = pieces.filter((piece) => piece.path !== file.path).map(({ path }) => path);
  return dumps;
}

export function dumpsIn(file: SourceFile, folder: Folder): Dumps | undefined {
  return file.syntax() === 'xml' ? dumpsInReport(file) : dumpsInJson(file, folder);
}
