import { findNamedValues } from './named-values.js';
import { NAME_HINT } from './secret-names.js';
import type { Range } from './text.js';
import { findInUrls } from './urls.js';
import { isRemark, looksLikeCredential, looksLikePassword, looksRandom } from './words.js';

/**
 * A secret that can be told by its shape. The pattern's last group ends the match and is the secret. In each, every
 * repetition is bounded or ends the pattern, so a match never fails after a long read: the time is linear.
 * An unbounded one repeats a single class, since V8 runs out of stack on megabytes of anything else.
 */
interface Shape {
  /** Any match has this in it. Text with no hint of any shape is not searched. */
  hint: RegExp;
  pattern: RegExp;
  confirm?: (secret: string) => boolean;
}

const TOKEN_PREFIX = new RegExp(
  [
    'gh[pousr]_|github_pat_|gl(?:pat|rt|dt|ptt|cbt)-|glsa_|glc_', // GitHub, GitLab, Grafana
    'xox[abeprs]-|xapp-|[sr]k_(?:live|test)_|whsec_|shp(?:at|ss|ca|pa)_|sq0(?:atp|csp)-', // Slack, payments
    'sk-|hf_|gsk_|xai-|pplx-|r8_|lsv2_', // Model providers
    'AIza|ya29\\.|GOCSPX-|do[opr]_v1_|hv[sb]\\.|dapi|sbp_|dp\\.(?:pt|st)\\.', // Clouds and vaults
    'npm_|pypi-|dckr_pat_|rubygems_|SG\\.|PMAK-|ATATT|lin_api_|sntry[su]_|sq[apu]_|NRAK-|figd_|ntn_|AGE-SECRET-KEY-',
  ].join('|'),
);
/** Not within a word, though an escape such as `\n` or `%20` may come first. */
const WORD_START = String.raw`(?<=^|[^A-Za-z\d]|\\[nrt]|%[\dA-F]{2})`;

const WORD_AFTER_BEARER =
  /^(?:(?:auth|token|scheme|header|cred|strat|chall|middle|realm=|error=)[a-z-]{0,12}|[a-z]{1,14}(?:ed|ing|ion|ies|ly|ity|nt))$/i;

function isBasicCredential(value: string): boolean {
  return (
    /^[ -~]*:[ -~]*$/.test(Buffer.from(value.slice(0, 80), 'base64').toString('latin1')) ||
    (value.length >= 12 && looksRandom(value))
  );
}

/** Not a variable, a mask or a word of a sentence. */
function isLiteral(value: string): boolean {
  return !/^[$*<%-]/.test(value) && !isRemark(value);
}

const SHAPES: Shape[] = [
  {
    // Looking back from a separator is several times quicker than trying each prefix at each place.
    hint: new RegExp(String.raw`[_.-](?=[\w-]{10})(?<=${TOKEN_PREFIX.source})|AIza|dapi|ATATT`),
    pattern: new RegExp(
      String.raw`${WORD_START}((?:${TOKEN_PREFIX.source})[\w-]{10}(?:[\w.=-]*[\w=-])?)`,
      'g',
    ),
    // Branches, packages and variables begin so too, but go on in short words.
    confirm: (token) =>
      looksRandom(token) ||
      /[a-z\d]{20}|^xox|_(?:live|test)_/i.test(token) ||
      (/[a-z\d]{12}/i.test(token) && looksLikePassword(token)),
  },
  { hint: /A[KS]IA/, pattern: /(?<![A-Z\d])(A[KS]IA[A-Z\d]{16})(?![A-Z\d])/g },
  {
    hint: /eyJ/,
    pattern: new RegExp(String.raw`${WORD_START}(eyJ[\w-]{8}(?:[\w.-]*[\w-])?)`, 'g'),
    confirm: (token) => token.includes('.') || token.length >= 30,
  },
  {
    hint: /PRIVATE KEY/,
    pattern:
      /(-----BEGIN [A-Z\d ]{0,20}PRIVATE KEY(?: BLOCK)?-----[^-]*(?:-(?!----)[^-]*){0,40}(?:-----END [A-Z\d ]{1,40}-----)?)/g,
    confirm: (block) => /[A-Za-z\d+/]{16}|-----END/.test(block),
  },
  {
    hint: /bearer/i,
    pattern: /bearer(?: {1,4}|%20|: )([\w~+/-](?:[\w~+/=|:%.-]*[\w~+/=-])?)/gi,
    confirm: (token) =>
      looksLikeCredential(token) || (token.length >= 8 && !isRemark(token) && !WORD_AFTER_BEARER.test(token)),
  },
  { hint: /basic /i, pattern: /\bbasic ([a-z\d+/]{8}[a-z\d+/=]*)/gi, confirm: isBasicCredential },
  {
    hint: /hooks|\/bot/,
    pattern:
      /(?:hooks\.slack\.com\/(?:services|workflows|triggers)\/|discord(?:app)?\.com\/api\/webhooks\/|api\.telegram\.org\/bot)([\w/:-]+)/g,
  },
  // Data source names with no scheme: Go's MySQL driver, Oracle, and user:password@host:port.
  { hint: /@(?:tcp|unix)\(/, pattern: /(?<![\w.-])[\w.-]{1,64}:(\S{1,128}?)(?=@(?:tcp|unix)\()/g },
  { hint: /oracle:|sqlplus /, pattern: /(?:oracle:\w{3,4}:|sqlplus )\w{1,64}\/([^\s@]{1,128})(?=@)/g },
  {
    hint: /@[\w.-]{1,64}:\d/,
    pattern: /(?<![^\s"'=(])[\w.-]{1,64}:(?!\\?\/)([^\s"']{1,128}?)(?=@(?!sha\d)[\w.-]{1,64}:\d)/g,
  },
  // Commands whose flag for a password is one letter.
  {
    hint: /-[uU]/,
    pattern: /(?<![\w-])(?:-[uU]|--user|--proxy-user)(?:[ =]|', ')["']?[\w.@-]{0,64}:([^\s"']+)/g,
    confirm: (password) => isLiteral(password) && !/^\d{1,5}$|^\/\//.test(password),
  },
  {
    hint: / -[paP]/,
    pattern:
      /\b(?:(?:mysql\w{0,5}|mariadb)\b[^\n]{0,160}? -p|(?:sshpass|(?:docker|podman|az|oc|cf|registry) login|mongo\w{0,7})\b[^\n]{0,160}? -p ?|redis-cli\b[^\n]{0,160}? -a |sqlcmd\b[^\n]{0,160}? -P ?)["']?([^\s"']+)/g,
    confirm: isLiteral,
  },
  {
    hint: / -b /,
    pattern: /\bcurl\b[^\n]{0,160}? -b ["']?([\w.-]{1,80}=[^\s"']*(?:(?<=;) [^\s"']*){0,40})/g,
  },
  { hint: /identified by/i, pattern: /identified by ["']([^"'\n]+)/gi },
  // An input whose value comes before its type.
  { hint: /type=/, pattern: /\svalue=["']([^"'\n]{1,128})(?=["'][^<>\n]{0,160}\stype=["']?password)/g },
  // Credentials that are given by position: requests' auth=('ann', 'x'), and the like in Java, Go, .NET and Ruby.
  {
    hint: /auth|credential/i,
    pattern:
      /(?:auth ?= ?|basic_?auth|Credentials?|PasswordAuthentication)\(["'][^"'\n]{0,80}["'], ?["']([^"'\n]+)/gi,
  },
  // A step such as: Type "x" into the password field.
  {
    hint: /pass/i,
    pattern:
      /\b(?:enter|type|fill|input)s? (?:in )?["'“‘]?([^\s"'”’]{1,80})(?=["'”’]? (?:in|into|as|for) (?:the )?["']?pass(?:word|code|phrase))/gi,
    confirm: (value) =>
      !isRemark(value) && !/^(?:text|something|anything|nothing|spaces|digits|letters)$/i.test(value),
  },
];

function anyOf(hints: RegExp[], flags: string): RegExp {
  return new RegExp(
    hints
      .filter((hint) => hint.flags === flags)
      .map(({ source }) => source)
      .join('|'),
    flags,
  );
}

const HINTS = [NAME_HINT, /[?#@]/, ...SHAPES.map(({ hint }) => hint)];
// Ignoring case is several times slower, so it is done only for the hints that need it.
const [EXACT_HINT, CASELESS_HINT] = [anyOf(HINTS, ''), anyOf(HINTS, 'i')];

/** Finds the secrets that a text gives away by itself. Most text has no hint of one, and costs two searches. */
export function findShapes(text: string, ranges: Range[]): void {
  if (!EXACT_HINT.test(text) && !CASELESS_HINT.test(text)) return;
  findNamedValues(text, ranges);
  findInUrls(text, ranges);
  for (const { hint, pattern, confirm } of SHAPES) {
    if (!hint.test(text)) continue;
    for (const { 0: whole, 1: secret = '', index } of text.matchAll(pattern)) {
      const end = index + whole.length;
      if (confirm?.(secret) ?? true) ranges.push({ start: end - secret.length, end });
    }
  }
}
