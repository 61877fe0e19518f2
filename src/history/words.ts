/** Figures in sentences, for findings and for the pages. */

export function numberText(value: number): string {
  return value.toLocaleString('en-US');
}

export function counted(count: number, noun: string): string {
  return `${numberText(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** Never rounds to 0% or 100%, which would hide a lone pass or failure. */
export function percentText(ratio: number, decimals = 1): string {
  const step = 10 ** -decimals;
  const percent = ratio > 0 && ratio < 1 ? Math.min(100 - step, Math.max(step, ratio * 100)) : ratio * 100;
  return `${Number(percent.toFixed(decimals))}%`;
}

/** Only a hash is shortened: the start of a tag or a build number would name another. */
export function commitText(commit: string): string {
  return /^[\da-f]{12,}$/i.test(commit) ? commit.slice(0, 8) : commit;
}

export function utcText(time: number): string {
  return `${new Date(time).toISOString().slice(0, 16).replace('T', ' ')} UTC`;
}

/** As findings and alerts name a test. */
export function quotedName({ name, platform }: { name: string; platform?: string }): string {
  return platform === undefined ? `"${name}"` : `"${name}" on ${platform}`;
}
