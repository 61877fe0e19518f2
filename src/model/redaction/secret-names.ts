import { wordSet } from './words.js';

/** What a name says of its value. A `doubtful` name, such as `key`, holds ordinary values as often as secrets. */
export type SecretKind = 'password' | 'token' | 'authorization' | 'cookie' | 'doubtful';

/** Every name that `secretKindOf` accepts has one of these in it. */
export const NAME_HINT =
  /pass|pwd?(?![a-z])|secret|token|key|auth|cookie|cred|sess|jwt|otp|p(?:in|at)(?![a-z])|cv[vc]|signature|sid(?![a-z])|[cx]srf|(?:access|verification|recovery|security|mfa|2fa)[_-]?code/i;

const LONGEST_NAME = 100;
const PASSWORD =
  /(?:password|passwd|passphrase|passcode|pwd)s?$|^(?:pw|pin|t?otp|cv[vc]|(?:db|pg|ssh|store|key|require)pass)$/;
const TOKEN =
  /(?:secret|token|credential|sess(?:ion)?id|(?:api|access|secret|private|auth|license|app|master)key)$|^(?:jwt|[cx]srf)$/;
const DOUBTFUL = wordSet('key keys pass auth session sid signature secrets tokens credentials creds apikeys');
const ONE_TIME = wordSet('access auth authorization verification recovery security mfa fa otp pin pass');
/** Endings that name the same secret in another form. */
const FORMS = wordSet(
  'value confirmation confirm again hash digest base b hex pem plain raw text data string header',
);
/** Endings that name a fact about a secret. */
const FACTS = wordSet(`
  id ids name names type kind file path dir url uri endpoint length len size count limit usage ttl age at in expiry
  expires time timeout error exception field input label policy ref arn version algorithm method mode prefix format
  test tests spec js ts tsx jsx mjs py rb go java kt cs php rs json yaml yml xml html txt`);
/** Keys and tokens of databases, caches, keyboards and tokenizers. */
const HARMLESS = wordSet(`
  primary foreign unique sort partition range row cache object on idempotency public pub map index lookup group
  translation n message routing dedup shard project issue flag config meta ctrl alt shift hot duplicate missing
  cancellation eos bos pad unk stop first last per max num total input output prompt completion cached reasoning`);

/** Tells from a field's, header's, flag's or variable's name, in any style, whether it holds a secret. */
export function secretKindOf(name: string): SecretKind | undefined {
  if (!NAME_HINT.test(name)) return undefined;
  const words = (name.slice(-LONGEST_NAME).match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g) ?? []).map((word) =>
    word.toLowerCase(),
  );
  while (words.length > 1 && FORMS.has(words.at(-1) ?? '')) words.pop();
  const [last = '', before] = words.toReversed();
  if (PASSWORD.test(last) || (last === 'code' && ONE_TIME.has(before ?? ''))) return 'password';
  if (last === 'authorization') return 'authorization';
  if (last === 'cookie' || last === 'cookies') return 'cookie';
  if (/^(?:key|token)s?$/.test(last) && HARMLESS.has(before ?? '')) return undefined;
  if (TOKEN.test(last) || (last === 'id' && before === 'session')) return 'token';
  // An S3 key or a hash key may be an object's name.
  if (last === 'key' && (before === 's' || before === 'hash')) return 'doubtful';
  if (name === 'KEY' || (before !== undefined && (last === 'key' || last === 'pat'))) return 'token';
  if (
    before !== undefined &&
    last === 'pass' &&
    !/^(?:first|second|last|must|should|to|did|is|all)$/.test(before)
  )
    return 'password';
  if (DOUBTFUL.has(last)) return 'doubtful';
  const isQualified = words.some((word) => PASSWORD.test(word) || TOKEN.test(word) || word === 'key');
  if (!isQualified || FACTS.has(last)) return undefined;
  // As in API_KEY_STAGING. In other styles this is more often the name of a function or a test.
  return /^[A-Z\d_]+$/.test(name) &&
    !/_(?:MIN|MAX|DAYS|SECONDS|MS)(?:_|$)/.test(name) &&
    /PASSWORD|SECRET|API_?KEY|^TOKEN_/.test(name)
    ? 'token'
    : 'doubtful';
}

/** Whether a title or locator speaks of a password or the like. */
export function mentionsSecret(text: string): boolean {
  return /passw|passphrase|passcode|secret|token|api.?key|\b(?:pwd|pin|otp|cv[vc])\b/i.test(text);
}
