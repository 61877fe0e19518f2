/** Placeholders that describe the run. Any other becomes a label. */
export const RUN_PLACEHOLDERS = ['suite', 'run', 'shard', 'branch', 'commit'] as const;

export interface PathPattern {
  text: string;
  names: readonly string[];
  /** The placeholders' values for a path below the watched folder, if it fits the pattern. */
  match(path: string): Record<string, string> | undefined;
}

function segmentToRegex(segment: string, names: string[]): string {
  return segment.replace(/\{([^{}]*)\}|\*+|[.+?^$()|[\]\\{}]/g, (token, name: string | undefined) => {
    if (token === '{' || token === '}')
      throw new Error('a brace is not closed; write placeholders as {name}');
    if (name === undefined) return token.startsWith('*') ? '[^/]*' : `\\${token}`;
    if (names.includes(name)) throw new Error(`{${name}} appears twice`);
    names.push(name);
    return '([^/]+?)';
  });
}

/** Compiles a pattern such as `{suite}/{run}/shard-{shard}/**`. One that names only folders fits all in them. */
export function compilePathPattern(pattern: string): PathPattern {
  const names: string[] = [];
  const segments = pattern.split(/[/\\]/).filter((segment) => segment !== '' && segment !== '.');
  const isFoldersOnly = segments.at(-1) === '**';
  if (isFoldersOnly) segments.pop();
  const source = segments.map((segment) =>
    segment === '**' ? '(?:[^/]+/)*?' : `${segmentToRegex(segment, names)}/`,
  );
  // The path gains a slash, so that a file name can match the last segment too.
  const regex = new RegExp(`^${source.join('')}${isFoldersOnly ? '.' : ''}`, 's');
  return {
    text: pattern,
    names,
    match(path) {
      const match = regex.exec(`${path}/`);
      return match
        ? Object.fromEntries(names.map((name, index) => [name, match[index + 1] ?? '']))
        : undefined;
    },
  };
}
