/** Whether what follows a secret's name is its value, or a remark, a placeholder or source code. */
import { type SecretKind, secretKindOf } from './secret-names.js';
import { REDACTED } from './text.js';
import { bareEnd, endAt, matchAt } from './value-bounds.js';
import { isNoValue, isRemark, isSentence, looksLikeCredential, looksLikePassword } from './words.js';

/** A name that may introduce a secret, with the text on either side. */
export interface Mention {
  name: string;
  kind: SecretKind;
  before: string;
  after: string;
}

/** How surely a separator binds a value to a name: `password=x`, `password: x`, or `password x`. */
export type Bond = 'assigned' | 'labelled' | 'adjacent';

/**
 * A mention is judged by this much of what follows it. More is read only of a value that is being removed, and the
 * search then resumes after that value. So the time is linear, whatever the text.
 */
export const WINDOW = 160;

const SCHEME =
  /(?:bearer|basic|token|negotiate|ntlm|api-?key|key|bot|ssws|jwt|splunk|dpop|sharedkey) {1,4}/iy;
const SCHEME_WITH_PARAMETERS = /[\w-]{3,40} [\w-]{1,40}=[^=\s]/y;
const COOKIE = /(?:[\w-]{1,40}; )?[\w.%$-]{1,80}=/y;
const MORE_COOKIES = /; ?[\w.%$-]{1,80}=/y;

/** Masks, references to variables, and objects printed without their contents. */
const PLACEHOLDER =
  /^(?:[*•x.…#_-]+$|\$\{|\$\(|\$[A-Z_]+$|\{\{|\{\w*\}$|%\w+%$|%[sv]$|(?:Any)?<[a-z][\w .-]*>?$|#<|\[(?:filtered|redacted|hidden|masked)\]$|object Object|Function\b)/i;
const SOURCE_CODE =
  /^(?:(?:self|this|os|process|settings|config|request|req|user|env)\.[a-z_.]+(?:$|[([])|[a-z_.]+(?:\((?:$|[)"']|[a-z_.]+(?:$|[),]))|\[["'])|(?:await|new|lambda)$)/i;
/** What follows "token:" in a chain of errors: a place, a type, a code or a quantity. */
const DIAGNOSIS =
  /^(?:https?:\/\/|\.{0,2}\/[\w.-]+\/|[\w.$]*(?:Error|Exception)$|[\w./-]+\.[a-z]{1,4}(?::\d+){1,2}$|E[A-Z]{4,14}$|ERR_|\d+(?:\.\d+)?m?s$|\d{1,3}-[a-z]+$|\d{4}-\d\d-\d\d|[a-z]{1,8}\d{1,3}-[a-z]+$|(?:[rhe]s|sha|aes|rsa|base|oauth|utf-?|argon|pbkdf|x|ed)\d+[a-z]{0,2}$)/i;

function isStandIn(value: string): boolean {
  const opening = value.slice(0, WINDOW);
  return (
    !/[\p{L}\p{N}]/u.test(opening) || isNoValue(opening) || opening === REDACTED || PLACEHOLDER.test(opening)
  );
}

function isSecretInDoubt(name: string, bond: Bond, value: string): boolean {
  if (looksLikePassword(value)) return true;
  if (bond === 'adjacent') return false;
  if (name === 'pass') return !isRemark(value) && !/^\d{1,5}$/.test(value);
  if (/^(?:auth|cred)/i.test(name) && /^[^\s:]+:[^\s/]+$/.test(value)) return true;
  return bond === 'assigned' && /^[a-z\d]+$/i.test(value) && /\D/.test(value) && looksLikeCredential(value);
}

export function isSecretInQuotes(
  { name, kind }: Mention,
  bond: Bond,
  value: string,
  isArgument: boolean,
): boolean {
  if (isStandIn(value) || isSentence(value)) return false;
  if (kind === 'doubtful') return isSecretInDoubt(name, bond, value);
  if (kind === 'authorization' && matchAt(SCHEME, value, 0)) return true;
  if (kind === 'cookie') return /=|["']: ?["']/.test(value) || looksLikePassword(value);
  if (bond !== 'adjacent') return true;
  if (kind === 'password' && !isArgument && /^[a-z]+$/i.test(name)) return !isRemark(value);
  return looksLikeCredential(value) && !DIAGNOSIS.test(value);
}

/** The end of an `Authorization` or `Cookie` value, either of which has spaces in it. */
function headerEnd({ kind, after }: Mention, start: number): number | undefined {
  if (kind === 'cookie' && matchAt(COOKIE, after, start)) {
    let end = bareEnd(after, COOKIE.lastIndex - 1);
    while (matchAt(MORE_COOKIES, after, end)) end = bareEnd(after, MORE_COOKIES.lastIndex - 1);
    return end;
  }
  if (kind !== 'authorization') return undefined;
  if (matchAt(SCHEME_WITH_PARAMETERS, after, start)) return endAt(after, start, '');
  const scheme = matchAt(SCHEME, after, start);
  const from = scheme ? start + scheme[0].length : bareEnd(after, start) + 1;
  if (after[from - 1] !== ' ') return undefined;
  const end = bareEnd(after, from);
  const value = after.slice(from, end);
  return (scheme ? !isStandIn(value) && !isRemark(value) : looksLikePassword(value)) ? end : undefined;
}

/** `name: word` is also how errors are chained, so a plain word counts only where the text reads as data. */
function labelledEnd({ name, kind, before, after }: Mention, start: number, end: number): number | undefined {
  const value = after.slice(start, end);
  const namesVariable = /^[A-Z]+(?:_[A-Z]+)+$/.test(value) && secretKindOf(value) !== undefined;
  if (namesVariable || DIAGNOSIS.test(value.slice(0, WINDOW))) return undefined;
  if (looksLikeCredential(value)) return end;
  if (isRemark(value) && !/^(?:secret|password)$/.test(value)) return undefined;
  const opensEntry = /(?:^|[\n{,>-])[ \t]*$|["']$/.test(before);
  const isField = /[_-]|[a-z][A-Z]/.test(name) && !/^(?:test|should)/i.test(name);
  const rest = after.slice(end, end + WINDOW);
  if ((isField || kind === 'password') && value.length >= 8 && /^,? (?:was |gave |for |\()/.test(rest))
    return end;
  if (/^(?:\.?[ \t]*(?:$|\n|\\n)|[,;]? [\w-]+[:=]|[ \t]*[}\])#"'])/.test(rest)) {
    if (/^\d{1,3}$/.test(value)) return undefined;
    return kind === 'password' || name === 'secret' || opensEntry || isField || value.length >= 16
      ? end
      : undefined;
  }
  // Several words are a title, as in "password: shows a meter", unless they are indented as YAML is.
  const isPhrase = /phrase$/i.test(name) || (kind === 'password' && /\n +$/.test(before));
  if (!isPhrase || rest.startsWith(':')) return undefined;
  return isSentence(value + rest.slice(0, endAt(rest, 0, ''))) ? undefined : endAt(after, end, ',}');
}

function assignedEnd({ name, kind, before, after }: Mention, start: number, end: number): number | undefined {
  const value = after.slice(start, end);
  const isDirectory = /^(?:OLD)?PWD$/.test(name) && /^(?:\/|\w:\\)/.test(value);
  const isLineNumber =
    after.startsWith(':') && /^\d{1,4}(?::\d+)?$/.test(value) && /\.|^(?:test|should)/i.test(name);
  if (isDirectory || isLineNumber || (value === name && /[(,] ?$/.test(before))) return undefined;
  if (kind !== 'password') return end;
  // A password may have spaces where something else ends it: in a connection string, or a line of a .env file.
  const [spaced = ''] = /^(?: [^\s;="']+){1,8}/.exec(after.slice(end, end + WINDOW)) ?? [];
  const next = after.charAt(end + spaced.length);
  const isEnvLine = /(?:^|\n)$/.test(before) && /^[A-Z_]+$/.test(name) && (next === '' || next === '\n');
  const isInConnectionString = next === ';' && /(?:^|; ?)$/.test(before);
  return (isEnvLine || isInConnectionString) && !isSentence(spaced.trim()) ? end + spaced.length : end;
}

export function bareValueEnd(mention: Mention, bond: Bond, start: number): number | undefined {
  const { kind, after } = mention;
  const header = headerEnd(mention, start);
  if (header !== undefined) return header;
  const end = bareEnd(after, start);
  const value = after.slice(start, end);
  const opening = value.slice(0, WINDOW);
  if (isStandIn(value) || SOURCE_CODE.test(opening) || /^[{[]|^\((?![^)]*\)\w)/.test(opening))
    return undefined;
  if (kind === 'doubtful' && bond === 'assigned') {
    return isSecretInDoubt(mention.name, bond, opening) && !DIAGNOSIS.test(opening) ? end : undefined;
  }
  if (kind === 'doubtful' || kind === 'cookie' || bond === 'adjacent') {
    const isPin = /pin$|otp$|cv[vc]$|code$/i.test(mention.name) && /^\d{4,8}$/.test(value);
    const isLikely = kind === 'password' ? isPin || looksLikeCredential(value) : looksLikePassword(value);
    const isPair = bond === 'adjacent' && /^[\w.-]+=[^=]/.test(opening);
    return isLikely && !isPair && !DIAGNOSIS.test(opening) ? end : undefined;
  }
  if (kind === 'authorization' && matchAt(SCHEME, after, start)) return undefined;
  return bond === 'labelled' ? labelledEnd(mention, start, end) : assignedEnd(mention, start, end);
}

/** Whether a value that a structured field of this name holds is a secret. */
export function isSecretField(name: string, value: string): boolean {
  const kind = secretKindOf(name);
  return (
    kind !== undefined && isSecretInQuotes({ name, kind, before: '', after: '' }, 'assigned', value, false)
  );
}
