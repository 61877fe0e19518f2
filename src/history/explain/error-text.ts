// Takes apart what test runners write about an error. Stored cause ids depend on it: see CAUSE_VERSION.
import { LIMITS } from '../../model/index.js';
import { isPlaceholder } from './deciding-error.js';
import { type Frame, frameOf } from './frames.js';

export interface ErrorText {
  /** The type and the message. */
  lines: string[];
  /** The innermost error, where this one wraps another. */
  rootCause?: string;
  /** Playwright's account of what it waited for. */
  callLog: string[];
  /** Those of the user's code, innermost first. */
  frames: Frame[];
}

/** These bounds keep the cost of any message constant. */
const LINE_LENGTH = 400;
const MESSAGE_LINES = 16;

const PLAYWRIGHT_HEADING = /^.*:\d+:\d+ › /;
const PLAYWRIGHT_RETRY = /^Retry #\d+ ─/;
const APPENDIX =
  /^(?:attachment #\d|Error Context:|failed on teardown|Also (?:\w+ ){0,2}teardown failed:|stack backtrace:|goroutine \d|Response text:)/;
const NOISE =
  /^(?:Timeout: |at \S+:\d+$|[\w\\]+::\w+$|\| |=== (?:RUN|PAUSE|CONT|NAME)|--- FAIL|FAIL\b|(?:Build|System|Driver) info:|Session ID:|Capabilities |\(Session info|For documentation on|[-+] (?:Expected|Received)\b(?!:)|[^\p{L}\d]*$)/u;
const PYTHON_TRACEBACK = 'Traceback (most recent call last):';

/** Playwright's JUnit report holds a heading with the test's name, and then every attempt. */
function lastAttemptOf(lines: string[]): string[] {
  const heading = lines.slice(0, 4).findLastIndex((line) => PLAYWRIGHT_HEADING.test(line.trim()));
  if (heading < 0) return lines;
  const starts = lines.flatMap((line, at) =>
    at === heading || PLAYWRIGHT_RETRY.test(line.trim()) ? [at] : [],
  );
  const isCut = lines.at(-1)?.endsWith('…') === true && starts.length > 1;
  const chosen = starts.length - (isCut ? 2 : 1);
  return lines.slice((starts[chosen] ?? 0) + 1, starts[chosen + 1]);
}

function usersOf(frames: (Frame | undefined)[]): Frame[] {
  return frames.filter((frame): frame is Frame => frame?.isLibrary === false);
}

/** Python lists the innermost frame last, and the error that ended the test after those that led to it. */
function readPython(lines: string[], isPytest: boolean): ErrorText {
  const frames = lines.map((line) => frameOf(line.trim()));
  const isMessage = (line: string): boolean =>
    isPytest ? line.startsWith('E  ') : /^\S/.test(line) && line !== PYTHON_TRACEBACK;
  const errors: string[][] = [];
  let isOpen = false;
  for (const [at, line] of lines.entries()) {
    if (frames[at]) isOpen = false;
    else if (isMessage(line) && (isPytest || isOpen || frames.slice(Math.max(0, at - 4), at).some(Boolean))) {
      if (!isOpen) errors.push([]);
      isOpen = true;
      errors.at(-1)?.push((isPytest ? line.slice(1) : line).trim());
    }
  }
  // A traceback that was cut short has its error only in the line that opens the report.
  const last = errors.at(-1) ?? lines.slice(0, 1);
  // pytest's "where" lines print whole objects, with every field that varies.
  const told = last.filter((line) => !NOISE.test(line) && !/^\+ +(?:where|and) /.test(line));
  return {
    lines: told.slice(0, MESSAGE_LINES),
    rootCause: errors.length > 1 ? errors[0]?.[0] : undefined,
    callLog: [],
    frames: usersOf(frames).reverse(),
  };
}

function readStack(lines: string[]): ErrorText {
  const error: ErrorText = { lines: [], callLog: [], frames: [] };
  let section: 'message' | 'log' | 'stack' | 'rest' = 'message';
  for (const line of lines) {
    const frame = frameOf(line);
    if (line.startsWith('Caused by: ')) error.rootCause = line.slice('Caused by: '.length);
    if (section === 'rest') continue;
    if (frame) {
      if (!frame.isLibrary) error.frames.push(frame);
      if (error.lines.length > 0) section = 'stack';
    } else if (section === 'stack') {
      if (line !== '') section = 'rest';
    } else if (/^Call log:|^=+ logs =+$/.test(line)) section = 'log';
    else if (section === 'log') error.callLog.push(line.replace(/^(?:- |\d+ × )+/, ''));
    else if (error.lines.length < MESSAGE_LINES && !NOISE.test(line) && !isPlaceholder(line))
      error.lines.push(line);
  }
  return error;
}

export function readErrorText(message: string): ErrorText {
  const attempt = lastAttemptOf(
    message
      .slice(0, LIMITS.textLength)
      .split('\n')
      .map((line) => line.slice(0, LINE_LENGTH).trimEnd()),
  );
  const appendix = attempt.findIndex((line, at) => at > 0 && APPENDIX.test(line.trim()));
  const lines = appendix < 0 ? attempt : attempt.slice(0, appendix);
  const isPytest = lines.some((line) => line.startsWith('E   '));
  if (isPytest || lines.includes(PYTHON_TRACEBACK)) return readPython(lines, isPytest);
  return readStack(lines.map((line) => line.trim()));
}
