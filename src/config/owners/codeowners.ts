import { type FilePattern, filePatternOf } from './file-pattern.js';

interface OwnerRule {
  pattern: FilePattern;
  owner: string | undefined;
  /** GitLab's, in lower case. Lines before any heading are in the section ''. */
  section: string;
  isExclusion: boolean;
}

export interface Codeowners {
  patterns: FilePattern[];
  /** The first owner of the last line that fits a path from the repository's root. */
  ownerOf(path: string): string | undefined;
}

const HEADING = /^\^?\[([^\]]+)\](?:\[\d+\])?(?:\s+(.*))?$/;
const RULE = /^((?:\\.|[^\s\\])+)(.*)$/;

function firstOwnerIn(text = ''): string | undefined {
  return /\S*@\S+/.exec(text.replace(/(^|\s)#.*/, ''))?.[0];
}

/** Only GitLab has sections and exclusions, so a file with either is read by its rules. */
export function parseCodeowners(text: string, isForGitlab = false): Codeowners {
  const rows = text.split(/[\r\n]+/).map((row) => row.trim());
  const dialect =
    isForGitlab || rows.some((row) => HEADING.test(row) || row.startsWith('!')) ? 'gitlab' : 'github';
  const lines: OwnerRule[] = [];
  let heading: RegExpExecArray | undefined;
  for (const row of rows.filter((each) => !each.startsWith('#'))) {
    const [, pattern, owners] = RULE.exec(row) ?? [];
    if (HEADING.test(row)) heading = HEADING.exec(row) ?? undefined;
    else if (pattern !== undefined)
      lines.push({
        pattern: filePatternOf(pattern.replace(/^!/, ''), dialect),
        owner: firstOwnerIn(owners) ?? firstOwnerIn(heading?.[2]),
        section: heading?.[1]?.toLowerCase() ?? '',
        isExclusion: pattern.startsWith('!'),
      });
  }
  return {
    patterns: lines.map(({ pattern }) => pattern),
    ownerOf(path) {
      const fitting = lines.filter(({ pattern }) => pattern.matches(path));
      // An exclusion, or a last line with no owner, leaves the file to the other sections.
      const decides = (line: OwnerRule): boolean => {
        const rivals = fitting.filter(({ section }) => section === line.section);
        return rivals.at(-1) === line && !rivals.some(({ isExclusion }) => isExclusion);
      };
      return fitting.findLast((line) => line.owner !== undefined && decides(line))?.owner;
    },
  };
}
