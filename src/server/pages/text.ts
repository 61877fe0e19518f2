/** Figures and codes as people read them. */
import { commitText, counted, numberText, percentText, utcText } from '../../history/index.js';

export { commitText, counted, numberText, percentText, utcText };

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
const ACRONYMS = /\b(ba|captcha|gt|io|psf|roi|tw)\b/g;

/** Rewrites the RFC 3339 times in a sentence. */
export function readableTimes(text: string): string {
  return text.replace(/(\d{4}-\d\d-\d\d)T(\d\d:\d\d):[\d.]+Z/g, '$1 $2 UTC');
}

export function agoText(time: number, now: number): string {
  const gap = Math.abs(now - time);
  if (gap < MINUTE) return time > now ? 'within a minute' : 'just now';
  const [unit, name] = gap < HOUR ? [MINUTE, 'min'] : gap < 2 * DAY ? [HOUR, 'h'] : [DAY, 'days'];
  const amount = `${numberText(Math.floor(gap / unit))} ${name}`;
  return time > now ? `in ${amount}` : `${amount} ago`;
}

export function codeText(code: string): string {
  return code.replaceAll('_', ' ').replace(ACRONYMS, (word) => word.toUpperCase());
}

/** Four digits say enough of a measurement. Whole numbers stay as they are, since they may be ids. */
export function figureText(value: number): string {
  if (Number.isInteger(value)) return String(value);
  return String(Math.abs(value) >= 1000 ? Math.round(value) : Number(value.toPrecision(4)));
}

/** `significant` is the number of digits for less than 10 cents. */
export function costText(usd: number, significant = 2): string {
  const digits =
    usd >= 0.1 || usd === 0
      ? { minimumFractionDigits: 2, maximumFractionDigits: 2 }
      : { maximumSignificantDigits: significant };
  return `$${usd.toLocaleString('en-US', digits)}`;
}
