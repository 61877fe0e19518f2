import picomatch from 'picomatch';

export interface FilePattern {
  /** It names a place below the repository's root, and so shows where that root is. */
  isRooted: boolean;
  /** For a path from the repository's root. */
  matches(path: string): boolean;
}

/** A pattern as CODEOWNERS has them. GitHub roots one with a slash inside it too, and GitLab only one that starts so. */
export function filePatternOf(pattern: string, dialect: 'github' | 'gitlab'): FilePattern {
  const isAnchored = pattern.startsWith('/') || (dialect === 'github' && /\/./.test(pattern));
  // Brackets are ranges only to GitLab, and the rest is special only to picomatch.
  const special = dialect === 'github' ? /\\.|[(){}+@!|"[\]]/g : /\\.|[(){}+@|"]/g;
  const body = pattern
    .replace(/^\/|\/$/g, '')
    .replace(special, (sign) => (sign.length > 1 ? sign : `\\${sign}`));
  const glob = body === '' ? '**' : isAnchored ? body : `**/${body}`;
  // `docs/*` stops at that folder's own files. Any other pattern takes in all below a folder that it fits.
  const globs = [
    pattern.endsWith('/') && body !== '' ? [] : glob,
    pattern.endsWith('/*') ? [] : `${glob}/**/*`,
  ].flat();
  return {
    isRooted: isAnchored && /^[^*]/.test(body),
    matches: picomatch(globs, { dot: true, windows: false }),
  };
}
