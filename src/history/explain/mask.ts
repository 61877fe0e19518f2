// Takes what varies from run to run out of a text. Stored cause ids depend on it: see CAUSE_VERSION.

const MASK = '#';
const UUID = /\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b/gi;
const MONTH = '(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}';
const DATE = new RegExp(
  String.raw`\b(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]{0,6},? )?(?:\d\d? ${MONTH}|${MONTH} \d\d?)\b|\b\d{4}-\d\d-\d\dT?|\b\d\d?/\d\d?/\d{2,4}\b`,
  'g',
);
const TIME = /(?<!\d)\d\d?:\d\d:\d\d(?:[.,]\d{1,9})?(?:Z|[+-]\d\d:?\d\d| [AP]M)?/g;
const LOCAL_ORIGIN = /(?:\blocalhost|\b\d{1,3}(?:\.\d{1,3}){3}|\[::1?\]|::1(?=:))(?::\d{1,5})?/g;
const PORT_OR_LINE = /(?<=\.[a-z]{1,10}:)\d+/g;
/** A number is masked in pieces, whose count depends on its size and sign. */
const MASKS = /-?#(?:[.,:-]?#)*/g;
const WORD = /[A-Za-z\d]+/g;
const TEMPORARY_FILE = /(?<![\w.])(?:\/tmp|\/var\/folders|\\Temp)[\\/][^\s'"`),:]*/g;
/** A path on disk, as against a route: it begins at a well-known root, or ends in a file's extension. */
const PATH = /(?<![\w.:/\\#-]|(?:GET|POST|PUT|PATCH|DELETE) )(?:file:\/\/|[A-Za-z]:)?[\\/][\w.@~+#\\/-]+/g;
const ON_DISK = /^(?:file:|[A-Za-z]:|\/(?:Users|home|builds|workspace|var|opt|srv|mnt|__w)\/)|\.[a-z]{1,5}$/;
const DURATION = /(?<![\w.])\d[\d.]{0,20} ?(?:[nµum]?s|(?:milli)?seconds?|secs?|min(?:ute)?s?)\b/g;
const NUMBER = /(?<![A-Za-z\d])-?\d+(?:[.,]\d+)*/g;
const HTTP_STATUS = /^(?:20[0-4]|30[1-478]|40\d|41[0-8]|42[2-9]|431|451|50[0-4]|52[0-4])$/;
const BEFORE_STATUS =
  /(?:^|[:=<[(←] ?|\b(?:status|code|http|[12]\.[01]|error|return(?:ed|s)|with|got|received|was|be|equal|expected|assert|of|a|response|answered|found|failed) |[>=] |\/\S{1,60} )$/i;
const BEFORE_CODE = /\b(?:code|errno|signal|sqlstate|exit status)[ :=]{1,3}$/i;
/** Such as ORA-00942, TS2345 and E11000, which name an error and not an instance. */
const ERROR_CODE = /^(?:TS|CS|E|P)\d{4,5}$/;

function maskWord(word: string, at: number, text: string): string {
  if (word.length < 4 || !/\d/.test(word) || ERROR_CODE.test(word)) return word;
  if (/^\d+$/.test(word)) {
    const before = text.slice(Math.max(0, at - 14), at);
    return before.endsWith('ORA-') || BEFORE_CODE.test(before) ? word : MASK;
  }
  const isHex = /^(?:0x[\da-f]+|[\da-f]{6,})$/i.test(word);
  const isRandom = word.length >= 6 && /\d[A-Za-z]{1,32}\d|\d[a-z]|^\d[A-Z]/.test(word);
  return isHex || isRandom || word.length >= 20 ? MASK : word.replace(/\d{4,}/g, MASK);
}

/** Masks ids, times and addresses. Short numbers stay, since they tell `#row-1` from `#row-2`. */
export function maskIds(text: string): string {
  if (!/\d/.test(text)) return text;
  return text
    .replace(UUID, MASK)
    .replace(DATE, MASK)
    .replace(TIME, MASK)
    .replace(LOCAL_ORIGIN, 'localhost')
    .replace(WORD, maskWord);
}

function maskNumber(number: string, at: number, text: string): string {
  const before = text.slice(Math.max(0, at - 64), at);
  if (before.endsWith('ORA-') || BEFORE_CODE.test(before)) return number;
  if (!HTTP_STATUS.test(number)) return MASK;
  const hasReasonPhrase = /^ [A-Z][A-Za-z]/.test(text.slice(at + 3, at + 6));
  return hasReasonPhrase || BEFORE_STATUS.test(before) ? number : MASK;
}

export function fileNameOf(path: string): string {
  return path.slice(Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1);
}

/** Masks ids, paths, ports and every number but an HTTP status or an error's code. */
export function maskVarying(text: string): string {
  const placeless = text
    .replace(PATH, (path) => (ON_DISK.test(path) ? fileNameOf(path) : path))
    .replace(TEMPORARY_FILE, MASK)
    .replace(DURATION, MASK);
  return maskIds(placeless)
    .replace(PORT_OR_LINE, MASK)
    .replace(NUMBER, maskNumber)
    .replace(MASKS, MASK)
    .replace(/\s+/g, ' ')
    .trim();
}

export function oneLine(text: string, limit: number): string {
  const line = text.replace(/\s+/g, ' ').trim();
  return line.length <= limit ? line : `${line.slice(0, limit - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}
