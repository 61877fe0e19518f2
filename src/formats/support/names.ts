import stripAnsi from 'strip-ansi';
import { idOf } from '../../model/index.js';

/** Between the parts of a qualified test name. */
export const TITLE_SEPARATOR = ' › ';

export function pathSegments(path: string): string[] {
  return path.split(/[\\/]/).filter((segment) => !['', '.', '..'].includes(segment));
}

/** A test's id from its titles, whether or not a terminal coloured them or macOS took their accents apart. */
export function idOfTitles(...titles: (string | undefined)[]): string {
  return idOf(...titles.map((title) => title && stripAnsi(title).normalize()));
}

/** File names that results go by. */
export const RESULT_NAME =
  /^(?=.*(junit|nunit|xunit|test|result|report|ctrf|cucumber)).*\.(xml|jsonl?|ndjson)$|\.(tap|trx|eval)$/i;

export const SCRIPT_FILE = /\.[cm]?[jt]sx?$/;
