// Files that no format takes, but that were plainly meant as results.
import { join } from 'node:path';
import { UnreadableError } from '../model/index.js';
import type { ReadContext } from './format.js';
import { RESULT_NAME } from './support/names.js';
import type { SourceFile } from './support/source-file.js';
import { rootNameOf } from './support/xml.js';

const JUNIT_NAME = /^(junit|TEST-.*)\.xml$/;
const XML_ROOTS: Partial<Record<string, string>> = {
  'test-run': 'NUnit 3',
  'test-results': 'NUnit 2',
  assemblies: 'xUnit.net',
  'testng-results': 'TestNG',
};
const TAP_VERSION = /^TAP version \d+\s*$/m;
const TAP_TEST = /^(not )?ok\b/m;
const TAP_OPENING = /^(#.*\r?\n|\s*\n){0,50}(1\.\.\d+\s*$|(not )?ok 1\b)/m;
const MOCHA_JSON = [/^\s*\{\s*"stats"\s*:/, /"passes"\s*:\s*\d/, /"failures"\s*:\s*\d/];
const HTML = /^\s*(<\?xml[^>]*>\s*)?<(!doctype html|html|head|body)\b/i;

function kindOf(file: SourceFile): string | undefined {
  const syntax = file.syntax();
  if (syntax === 'zip' || /\.(log|md)$/i.test(file.name)) return undefined;
  const head = file.head();
  if (syntax === 'xml') {
    const root = rootNameOf(file) ?? '';
    if (root === 'assembly' && /\stest-framework=/.test(head)) return 'xUnit.net';
    return Object.hasOwn(XML_ROOTS, root) ? XML_ROOTS[root] : undefined;
  }
  if (syntax === 'json') return MOCHA_JSON.every((sign) => sign.test(head)) ? 'Mocha JSON' : undefined;
  const isTap =
    TAP_TEST.test(head) && (TAP_VERSION.test(head.slice(0, 500)) || TAP_OPENING.exec(head)?.index === 0);
  return isTap || (syntax === 'other' && /\.tap$/i.test(file.name)) ? 'TAP' : undefined;
}

/** TestNG writes its own report beside the JUnit files of the same tests, unasked. */
function hasJunitTwin(file: SourceFile, { folder }: ReadContext): boolean {
  const className = /<class name="([\w.$]+)"/.exec(file.head())?.[1];
  const names = ['TEST-TestSuite.xml', `TEST-${className ?? ''}.xml`];
  return (
    names.some((name) => folder.file(join(file.directory, name))) ||
    folder.list(join(file.directory, 'junitreports')).length > 0
  );
}

function diagnose(file: SourceFile, context: ReadContext): UnreadableError | undefined {
  const isExpected = context.options.onlyFile !== undefined || RESULT_NAME.test(file.name);
  if (file.syntax() === 'empty')
    return isExpected ? new UnreadableError('empty', 'the file is empty') : undefined;
  const kind = kindOf(file);
  if (kind !== undefined) {
    if (kind === 'TestNG' && context.options.onlyFile === undefined && hasJunitTwin(file, context))
      return undefined;
    return new UnreadableError(
      'unsupported',
      `it is a ${kind} report, which is not read; have the runner write JUnit XML or CTRF`,
    );
  }
  if (isExpected && /\.(xml|jsonl?|tap|trx|eval)$/i.test(file.name) && HTML.test(file.head()))
    return new UnreadableError(
      'invalid',
      'it is an HTML page, as a failed download leaves, and not a report',
    );
  return JUNIT_NAME.test(file.name) ? new UnreadableError('invalid', 'it is not JUnit XML') : undefined;
}

/** Why a file that no format took is not read, unless it is unrelated. A folder with a list of formats expects no others. */
export function whyUnread(file: SourceFile, context: ReadContext): UnreadableError | undefined {
  const { formats } = context.options;
  if (formats && !(formats.includes('junit') && JUNIT_NAME.test(file.name))) return undefined;
  try {
    return diagnose(file, context);
  } catch (error) {
    if (error instanceof UnreadableError) return undefined;
    throw error;
  }
}
