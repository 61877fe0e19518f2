import { realpathSync } from 'node:fs';
import { basename, relative, sep } from 'node:path';
import picomatch from 'picomatch';
import { RESULT_NAME } from '../formats/support/names.js';
import type { WatchEntry } from './watch-entry.js';

/** `.~tmp~` is where rsync keeps whole files until it moves them all into place. */
const NEVER_ENTERED = /(^|\/)(node_modules|\.git|\.~tmp~|\.testrun-exporter[\w-]*)$/;
/** Media, recordings and web assets: most of a result folder's files, and never results. */
const BULK =
  /\.(png|jpe?g|gif|webp|svg|ico|webm|mp4|mov|mkv|parquet|css|m?js|map|woff2?|ttf|pdf|class|jar)$/i;
/** A Midscene report is a page. These are the pages, one a source file or a test class, of tools that write thousands. */
const GENERATED_PAGE =
  /(\.([cm]?[jt]sx?|vue|java|kt|cs|go|rb|php)|_py)\.html$|(^|\/)(lcov-report|htmlcov|jacoco[\w-]*|classes|javadoc|apidocs)\/.*\.html?$/i;
/** What rsync writes before it renames a file into place. */
const RSYNC_TEMPORARY = /(^|\/)\.[^/]+\.\w+\.[A-Za-z\d]{6}$/;

export function relativeTo(root: string, path: string): string {
  return relative(root, path).replaceAll(sep, '/');
}

export function realOrSame(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return path;
  }
}

export interface FileFilter {
  /** Not there at all, even for a format that looks at a file's neighbours. */
  isHidden(path: string): boolean;
  /** Not worth watching: a change to it starts no reading. */
  isIgnored(path: string, isDirectory: boolean): boolean;
  /** Whether a link here was likely meant as a result, so that it must not be passed over in silence. */
  reportsLink(path: string): boolean;
}

/** The tests take paths relative to the watched folder. */
export function fileFilterOf(entry: WatchEntry, excluded: readonly string[]): FileFilter {
  // As in .gitignore, a pattern with no slash applies at any depth, and one for a folder covers its content.
  const globs = entry.ignore
    .map((glob) => glob.replace(/\/$/, ''))
    .map((glob) => (glob.includes('/') ? glob.replace(/^\.?\//, '') : `**/${glob}`))
    .flatMap((glob) => [glob, `${glob}/**`]);
  const matchesGlob = globs.length > 0 ? picomatch(globs, { dot: true }) : () => false;
  const excludedPaths = new Set(excluded.map((path) => relativeTo(realOrSame(entry.path), realOrSame(path))));
  const isHidden = (path: string): boolean => path !== '' && (excludedPaths.has(path) || matchesGlob(path));
  return {
    isHidden,
    reportsLink: (path) => RESULT_NAME.test(basename(path)),
    isIgnored(path, isDirectory) {
      if (entry.onlyFile !== undefined) return path !== entry.onlyFile;
      return (
        isHidden(path) ||
        (isDirectory
          ? NEVER_ENTERED.test(path)
          : BULK.test(path) || GENERATED_PAGE.test(path) || RSYNC_TEMPORARY.test(path))
      );
    },
  };
}
