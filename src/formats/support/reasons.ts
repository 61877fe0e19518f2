/** The class of an error, at the start of a line or after what pytest, Node and Java put before it. */
const ERROR_TYPE =
  /^[ \t]{0,8}(?:E {1,8}|cause: \[?|failed on \w+ with ")?([\w$.:\\]{0,200}?(?:Error|Exception|Failure|NotMet\w*))(?= ?:|$| [[(])/m;
const TIMEOUT_TYPE = /time(d)?_?out/i;
const ASSERTION_TYPE = /assert|expect(?!ed)|comparison|NotSatisfied|MultipleFailures|Xunit\.Sdk/i;
const TIMEOUT_WORDS =
  /^(?:Error: |Failed: |panic: )?(?:thrown: ")?(?:(?:test|hook) timed out|test timeout of|(?:exceeded )?timeout (?:of |>|\(>)|[\w.]+: timeout \d+ms exceeded)|hook timeout of|Async callback was not invoked within/im;
const ASSERTION_WORDS =
  /\bexpect(\(|\.\w)|^[ \t]{0,8}(E {1,8}|Error: )?(assert|expected\b|value of:)|\bassertion\b.{0,80}failed/im;
const CRASH_WORDS = /^(panic: |uncaught )/im;
/** These say nothing of what went wrong. Node's runner wraps every error in the last. */
const VAGUE_TYPE = /^(Error|Exception|Failure|\w+(Code|hook)Failure)$/;
const OPENING = 600;

/** Whether a name, such as the `type` of a JUnit failure, is the class of what was thrown. */
export function isErrorType(name: string): boolean {
  return ERROR_TYPE.exec(name)?.[1] === name && !VAGUE_TYPE.test(name) && !/^test[A-Z]/.test(name);
}

function reasonIn(text: string): string | undefined {
  const type = ERROR_TYPE.exec(text)?.[1];
  if (type !== undefined && !VAGUE_TYPE.test(type)) {
    if (TIMEOUT_TYPE.test(type)) return 'timeout';
    return ASSERTION_TYPE.test(type) ? 'assertion' : 'error';
  }
  if (TIMEOUT_WORDS.test(text)) return 'timeout';
  if (ASSERTION_WORDS.test(text)) return 'assertion';
  return CRASH_WORDS.test(text) ? 'error' : undefined;
}

/** `assertion`, `timeout` or `error`, from the first of an error's type, message and stack that tells. */
export function failureReason(...texts: (string | undefined)[]): string | undefined {
  const openings = texts.map((text) => text?.trim().slice(0, OPENING) ?? '');
  // The first line is the error's own. Later ones may quote another.
  const candidates = [...openings.map((text) => text.split('\n', 1)[0] ?? ''), ...openings];
  for (const text of candidates) {
    const reason = reasonIn(text);
    if (reason !== undefined) return reason;
  }
  return openings.some((text) => /^\s{0,8}(cause: )?(Error|Exception)\b/m.test(text)) ? 'error' : undefined;
}
