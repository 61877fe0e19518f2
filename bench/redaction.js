/**
 * Shows that redaction takes linear time. Each text repeats a piece that starts a match and never finishes it, or
 * finishes it at once. Four times the text should take four times as long; a quadratic search would take sixteen.
 */
import { explain } from '../src/formats/support/messages.js';
import { DEFAULT_REDACTION, redactRun } from '../src/model/redact.js';

const SMALL = 32 * 1024;
const WORST_GROWTH = 9;
const PIECES = [
  ...[
    'a',
    ' ',
    '\n',
    '\\',
    '"',
    '.',
    '-',
    '*',
    '1',
    '@',
    '?',
    '#',
    ':',
    '/',
    '[',
    'aB',
    'a1',
    'a.',
    '\u001b]',
    '\u001b[1;',
  ],
  ...[
    'key',
    'key ',
    'key=',
    'key="',
    'key=“',
    'key:[',
    'token: a ',
    'password=',
    'password: ',
    'pwd={',
    '<password>',
  ],
  ...[
    '<password ',
    'password=\\"',
    'Cookie: a=1; ',
    'Authorization: a ',
    'secret: |\n ',
    '--token ',
    'password is ',
  ],
  ...[
    '://',
    '://a:',
    '://a:@',
    '/?a=',
    '?a=&',
    '/#',
    'a:@tcp',
    'a:b@c:',
    '=a:',
    '-u a',
    'mysql ',
    'auth=("',
    'type a ',
  ],
  ...[
    'eyJ',
    'eyJ-',
    'sk-',
    'sk-a.',
    'AKIA',
    'bearer ',
    'bearer a.',
    'curl -b ',
    ' value="',
    'basic ',
    '-----BEGIN PRIVATE KEY-----',
    '[redacted]',
  ],
  ...['fill("\n', 'fill("', '<input ', '<input "', '→ \n', ' a: \n', 'Expected: "', '1 |'],
];
/** Hints of the shapes that a piece does not name itself, so that those are searched for too. */
const HINTS = ' toHaveValue @tcp( @a:1 -u -p pass auth type=';

function millisecondsFor(text) {
  const times = [0, 1, 2].map(() => {
    const start = performance.now();
    const tests = [
      { id: text, name: text, explanation: text, artifacts: [{ url: text }] },
      { explanation: explain([text], []), privateText: [text] },
    ];
    redactRun({ format: 'testrun', tests }, DEFAULT_REDACTION);
    return performance.now() - start;
  });
  return Math.min(...times);
}

const rows = PIECES.flatMap((piece) =>
  ['', 'password=', 'https://a/?'].map((opening) => {
    const [small, large] = [SMALL, 4 * SMALL].map((size) =>
      millisecondsFor(opening + piece.repeat(size / piece.length) + HINTS),
    );
    return {
      text: JSON.stringify(opening + piece),
      ms: Math.round(large),
      growth: Number((large / small).toFixed(1)),
    };
  }),
);
console.log(`${rows.length} texts of 128 KiB. The slowest, then those that grew most from 32 KiB:`);
console.table(rows.toSorted((a, b) => b.ms - a.ms).slice(0, 5));
console.table(rows.toSorted((a, b) => b.growth - a.growth).slice(0, 5));
process.exitCode = rows.some(({ growth, ms }) => growth > WORST_GROWTH && ms > 50) ? 1 : 0;
