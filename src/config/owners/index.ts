import { basename, dirname, posix, resolve } from 'node:path';
import { TITLE_SEPARATOR } from '../../formats/support/names.js';
import { decodeText } from '../../formats/support/text.js';
import type { OwnerFinder } from '../../ingest/index.js';
import { matchesTest, ROOT_ATTRIBUTE, type Run, type Test } from '../../model/index.js';
import { readSettingsFile } from '../destinations.js';
import { Checkout, isAbsolutePath, withSlashes } from './checkout.js';
import { type Codeowners, parseCodeowners } from './codeowners.js';
import { type FilePattern, filePatternOf } from './file-pattern.js';
import type { OwnersConfig } from './schema.js';

const SOURCE_FILE = /\.(?:[cm]?[jt]sx?|py|rb|php|feature|robot)$/;
const CLASS_NAME = /^[\p{L}\d_$.]+$/u;
const MOST_REMEMBERED = 10_000;

/** Plain data, from which any thread can make the same finder. */
export interface OwnerSettings extends OwnersConfig {
  /** That of the file which `codeowners` names, as it was at the start. */
  codeownersText?: string;
}

function readCodeowners(path: string): string {
  return decodeText(readSettingsFile(path, 'the CODEOWNERS file'));
}

/** The same settings, with the path made absolute and its file read. Throws `UsageError`. */
export function ownersOf(config: OwnersConfig, baseDirectory: string): OwnerSettings {
  if (!config.codeowners) return config;
  const codeowners = resolve(baseDirectory, config.codeowners);
  return { ...config, codeowners, codeownersText: readCodeowners(codeowners) };
}

function codeownersAt(path: string, text = readCodeowners(path)): Codeowners {
  return parseCodeowners(text, basename(dirname(path)) === '.gitlab' || process.env.GITLAB_CI === 'true');
}

/** Where a report says a test is. JUnit often has only the class name, which some runners fill with the file. */
function sourceOf(test: Test, run: Run): { text: string; isClass: boolean } | undefined {
  const [holder = '', title] = test.name.split(TITLE_SEPARATOR);
  const [stated, root] = [test.attributes?.['code.file.path'], run.attributes?.[ROOT_ATTRIBUTE]];
  if (typeof stated !== 'string' && !SOURCE_FILE.test(holder))
    return title !== undefined && CLASS_NAME.test(holder) ? { text: holder, isClass: true } : undefined;
  const path = withSlashes(typeof stated === 'string' ? stated.replace(/^file:\/\//, '') : holder);
  const isBelowRoot = typeof root === 'string' && !isAbsolutePath(path);
  return { text: isBelowRoot ? posix.join(withSlashes(root), path) : path, isClass: false };
}

/** With no checkout to look in, an absolute path starts at the outermost folder from which a rooted pattern fits. */
function fromLikelyRoot(path: string, patterns: readonly FilePattern[]): string {
  if (!isAbsolutePath(path)) return path;
  const tails = Array.from(path.matchAll(/\//g), ({ index }) => path.slice(index + 1));
  return (
    tails.find((tail) => patterns.some((each) => each.isRooted && each.matches(tail))) ??
    path.replace(/^\//, '')
  );
}

/** `jobDirectory` is where a CI job runs, whose checkout is then used. Throws `UsageError`. */
export function ownerFinderOf(config: OwnerSettings, jobDirectory?: string): OwnerFinder | undefined {
  const checkout =
    (jobDirectory === undefined ? undefined : Checkout.around(jobDirectory, true)) ??
    (config.codeowners ? Checkout.around(dirname(config.codeowners), false) : undefined);
  const path = config.codeowners ?? checkout?.codeownersPath;
  const codeowners = path ? codeownersAt(path, config.codeownersText) : undefined;
  if (!codeowners && config.rules.length === 0) return undefined;
  const rules = config.rules.map((rule) => ({
    ...rule,
    file: rule.file === undefined ? undefined : filePatternOf(rule.file, 'gitlab'),
  }));
  const patterns = [...rules.flatMap(({ file }) => file ?? []), ...(codeowners?.patterns ?? [])];

  const locate = (source: ReturnType<typeof sourceOf>): { files: string[]; owner?: string } => {
    let files =
      (source && (source.isClass ? checkout?.filesOfClass(source.text) : checkout?.filesAt(source.text))) ??
      [];
    if (files.length === 0 && source?.isClass === false) files = [fromLikelyRoot(source.text, patterns)];
    // Where a name fits files of several owners, none is better than a wrong one.
    const [owner, ...others] = new Set(files.map((file) => codeowners?.ownerOf(file)));
    return { files, owner: others.length === 0 ? owner : undefined };
  };
  const located = new Map<string | undefined, ReturnType<typeof locate>>();

  return (test, run, suite) => {
    const source = sourceOf(test, run);
    if (located.size > MOST_REMEMBERED) located.clear();
    const place = located.get(source?.text) ?? locate(source);
    located.set(source?.text, place);
    const rule = rules.findLast(
      ({ file, ...each }) =>
        (each.suite ?? suite) === suite &&
        (each.test === undefined || matchesTest(each.test, test)) &&
        (!file || (place.files.length > 0 && place.files.every((one) => file.matches(one)))),
    );
    return rule?.owner ?? place.owner;
  };
}
