import { secretKindOf } from './secret-names.js';
import { type Range, REDACTED } from './text.js';
import { looksLikeCredential, looksRandom, wordSet } from './words.js';

/** What follows a scheme, up to the next scheme. JSON may escape the slashes. */
const AFTER_SCHEME = /(:\\?\/\\?\/)((?:[^\s"<>`:]|:(?!\\?\/\\?\/)){1,2048})/g;
const CONVINCING_HOST = /^(?:localhost|[\w-]+\.[\w.-]+|[\w-]+:\d+|\[[\da-f:]+\])(?::\d+)?(?:$|[/?#,;')\\])/i;
const QUERY = /[?#][^\s"<>`]+/g;
const PARAMETER = /(?:&amp;|\\u0026|[?#&;])(?:([\w.%[\]-]{1,80})=)?([^?#&;\\]*)/g;
const CLOSING_PUNCTUATION = ".,:')]}";

/** In a URL these hold credentials, though elsewhere they seldom do. */
const SECRET_PARAMETERS = wordSet(
  'code sig hmac ticket nonce sas assertion samlresponse samlrequest invite magic',
);
const SEARCH_PARAMETER = /^(?:q|query|search|filter|sort|tab|view|category|tag|slug|utm_\w+)$/;
const ID_PARAMETER = /(?:^|[_.-])(?:id|ids|uuid|sku|order|version|sha|commit|date|from|to)$|[a-z]Id$/;

/** The length of `user:password@` at the start of what follows a scheme, or 0. */
function userInfoLength(text: string, schemeEnd: number, rest: string): number {
  const isWeb = /(?:http|ws)s?$/i.test(text.slice(Math.max(0, schemeEnd - 5), schemeEnd));
  const authorityEnd = rest.search(/[/?#;]|$/);
  const colon = rest.indexOf(':');
  const plain = rest.lastIndexOf('@', authorityEnd) + 1;
  if (
    colon < 0 ||
    colon > authorityEnd ||
    rest.startsWith('[') ||
    (plain > 0 && CONVINCING_HOST.test(rest.slice(plain)))
  )
    return plain;
  // A password that nobody encoded may hold / ? # and @, so its end is the @ that a host follows.
  const parts = rest.split('@');
  const host = parts.findIndex((part, index) => index > 0 && CONVINCING_HOST.test(part));
  const userInfo = parts.slice(0, host < 0 ? -1 : host).join('@');
  if (userInfo === '' || plain > 0) return userInfo.length && userInfo.length + 1;
  const [user, password] = [userInfo.slice(0, colon), userInfo.slice(colon + 1)];
  const hasPort = /^(?:\d{1,5}|\$?\{\w+\}|undefined)[/?#;,\\]/.test(password);
  const isAddress =
    hasPort &&
    (/\.|^localhost$/.test(user) ||
      !/^\d+[/?#][^=]*[^/=]$/.test(password) ||
      (isWeb && /\/.*\//.test(password)));
  return isAddress ? 0 : userInfo.length + 1;
}

function isSecretParameter(name: string, value: string): boolean {
  if (value === '' || value === REDACTED) return false;
  if (name === 'code' && /^\d{3}$/.test(value)) return false;
  if (secretKindOf(name) !== undefined || SECRET_PARAMETERS.has(name.toLowerCase())) return true;
  // Another query within this one, or somebody's address.
  if (/[=@]|%3D|%40/i.test(value)) return true;
  if (/^[\d.,:-]+$/.test(value) || ID_PARAMETER.test(name)) return false;
  if (SEARCH_PARAMETER.test(name)) return looksRandom(value);
  // One letter says nothing of what it holds.
  if (name.length === 1 && value.length > 3) return true;
  return value
    .replace(/%[\da-f]{2}/gi, ' ')
    .split(/[ +,/:_.-]/)
    .some((word) => word.length >= 24 || looksLikeCredential(word));
}

function findInQuery(query: string, offset: number, followsPath: boolean, ranges: Range[]): void {
  for (const match of query.matchAll(PARAMETER)) {
    const [whole, name, given = ''] = match;
    let length = given.length;
    while (length > 0 && CLOSING_PUNCTUATION.includes(given.charAt(length - 1))) length--;
    if (given.startsWith(REDACTED) && length < REDACTED.length) continue;
    const value = given.slice(0, length);
    const isSecret =
      name === undefined
        ? followsPath &&
          /^[\w%=+-]{8,}$/.test(value) &&
          (whole.startsWith('#') ? looksRandom(value) : looksLikeCredential(value))
        : isSecretParameter(name, value);
    const start = offset + match.index + whole.length - given.length;
    if (isSecret) ranges.push({ start, end: start + length });
  }
}

/** Finds the credentials of URLs, and the values in queries and fragments that are named or look like secrets. */
export function findInUrls(text: string, ranges: Range[]): void {
  if (text.includes('@')) {
    for (const { 1: slashes = '', 2: rest = '', index } of text.matchAll(AFTER_SCHEME)) {
      const start = index + slashes.length;
      const length = rest.includes('@') ? userInfoLength(text, index, rest) : 0;
      if (length > 0) ranges.push({ start, end: start + length, silent: true });
    }
  }
  for (const { 0: query, index } of text.matchAll(QUERY)) {
    const followsPath = /\/[\w.~%:-]*$/.test(text.slice(Math.max(0, index - 80), index));
    if (followsPath || /^\?[\w.%[\]-]{1,80}=/.test(query)) findInQuery(query, index, followsPath, ranges);
  }
}

/** A link less its query and fragment, which in a signed link are the credential. */
export function withoutQuery(link: string): string {
  if (!/[?#]/.test(link)) return link;
  const rest = /^[\w+:.-]{1,40}?:\/\//.exec(link)?.[0].length ?? 0;
  // The password may hold either sign. It stays, for `findInUrls` to find whole.
  const from = rest && rest + userInfoLength(link, rest - 3, link.slice(rest, rest + 2048));
  return link.slice(0, from) + link.slice(from).replace(/[?#].*/s, '');
}
