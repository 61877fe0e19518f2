/** How a value is told from ordinary text by its characters alone. Each test reads a bounded opening. */

const OPENING = 200;

export function wordSet(words: string): ReadonlySet<string> {
  return new Set(words.trim().split(/\s+/));
}

/** What programs print where there is no value, and the names of types. */
const NO_VALUE = wordSet(`
  null nil none undefined true false nan empty unset missing required optional redacted filtered hidden masked
  string str int number boolean bool bytes object any secretstr`);

/** Words that say what became of a credential. */
const VERDICTS = wordSet(`
  must should can't cannot doesn't needs requires expected invalid valid wrong incorrect bad expired revoked rejected
  refused denied unauthorized forbidden failed failure error timeout unknown absent blank short long weak mismatch
  malformed unavailable unsupported disabled enabled ok changed unchanged updated reset set present provided accepted
  found least minimum maximum characters please match matches taken passed skipped success`);

/** The small words and the nouns of such remarks. */
const FILLERS = wordSet(`
  a an the is are was were be been has have had can could does did do will not no yes and or of to for from with without
  in on at by if but too this that it got received actual contains only field header link value auth token password
  secret key include omit same-origin eof`);

export function isNoValue(word: string): boolean {
  return NO_VALUE.has(word.toLowerCase());
}

function isVerdict(word: string): boolean {
  return VERDICTS.has(word.toLowerCase()) || isNoValue(word);
}

/** A word that is said about credentials, and is nobody's credential. */
export function isRemark(word: string): boolean {
  return isVerdict(word) || FILLERS.has(word.toLowerCase());
}

/** Several words that read as a message, such as "is too short", and not as a passphrase. */
export function isSentence(text: string): boolean {
  const words = text
    .slice(0, OPENING)
    .split(/[.,!]? |[.!]$/)
    .filter(Boolean);
  return words.length > 1 && words.some(isVerdict) && !words.some(looksLikeCredential);
}

/** Words in lower case, capitalised or in capitals, as a label or a search has. */
export function isPlainText(text: string): boolean {
  return !/[^\p{L}\p{M} ,.'-]|\p{Ll}\p{Lu}|[.-]\p{L}/u.test(text.slice(0, OPENING));
}

/** Whether a value is unlikely to be an ordinary word or number. */
export function looksLikeCredential(value: string): boolean {
  if (value.length < 6) return false;
  const opening = value.slice(0, OPENING);
  if (/\s/.test(opening)) return false;
  if (/\d/.test(opening)) return /^\d+$|[a-z]/i.test(opening);
  return /[a-z][!@#$%^&*+]+[a-z]/i.test(opening) || looksRandom(opening);
}

/** Whether a value has a stretch that changes between digits, capitals and small letters more than names do. */
export function looksRandom(value: string): boolean {
  return (value.slice(0, OPENING).match(/[a-z\d]{6,}/gi) ?? []).some((run) => {
    const digitChanges = run.match(/\d(?=\D)|\D(?=\d)/g)?.length ?? 0;
    const caseChanges = run.match(/[a-z][A-Z]/g)?.length ?? 0;
    return digitChanges >= 3 || (run.length >= 12 && (digitChanges + caseChanges) * 4 >= run.length);
  });
}

/** Stricter than `looksLikeCredential`: ids such as `user_42`, `sha256` and `123456` do not pass. */
export function looksLikePassword(value: string): boolean {
  if (value.length < 8 || !looksLikeCredential(value)) return false;
  const opening = value.slice(0, OPENING);
  const runs = opening.match(/[a-z\d!@#$%^&*+]{8,}/gi) ?? [];
  if (looksRandom(opening) || /[a-z]\d[a-z]{1,3}\d/i.test(opening)) return true;
  return runs.some((run) => /[a-z]/i.test(run) && /[^a-z]/i.test(run));
}

/** The words of a text that look like credentials, whatever punctuation or markup stands beside them. */
export function credentialsIn(text: string): string[] {
  const found: string[] = [];
  for (const [word] of text.matchAll(/[\p{L}\p{N}!@#$%^*+_.~-]{6,1024}/gu)) {
    if (/^[A-Za-z][a-z]*[.!]?$/.test(word)) continue;
    const bare = /[\p{L}\p{N}](?:.*[\p{L}\p{N}])?/u.exec(word)?.[0] ?? '';
    // A sign at either end may be the sentence's or the password's.
    const signed = /[^*_.~-](?:.*[^*_.~-])?/.exec(word)?.[0] ?? '';
    for (const candidate of new Set([bare, signed, ...(word.match(/[a-z\d]{6,}/gi) ?? [])])) {
      if (looksLikeCredential(candidate)) found.push(candidate);
    }
  }
  return found;
}
