import { spawnSync } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import { dirname, join, posix, relative } from 'node:path';
import { groupBy } from '../../model/index.js';

const PLACES = ['.github', '', 'docs', '.gitlab'];
const LONGEST_LISTING_BYTES = 256 * 1024 * 1024;

export function isAbsolutePath(path: string): boolean {
  return /^([a-z]:)?\//i.test(path);
}

export function withSlashes(path: string): string {
  return posix.normalize(path.replaceAll('\\', '/'));
}

function withoutExtension(path: string): string {
  return path.replace(/\.\w+$/, '');
}

function endsIn(path: string, tail: string): boolean {
  return `/${path}`.endsWith(`/${tail}`);
}

function codeownersIn(root: string): string | undefined {
  return PLACES.map((place) => join(root, place, 'CODEOWNERS')).find(
    (path) => existsSync(path) && statSync(path).isFile(),
  );
}

/** A repository's files. Runners name a test's file from all sorts of folders, and CODEOWNERS from the root. */
export class Checkout {
  private byStem: Map<string, string[]> | undefined;
  /** The working folder, from the root. */
  private readonly here: string;

  private constructor(
    private readonly root: string,
    workingDirectory: string,
  ) {
    this.here = withSlashes(relative(root, workingDirectory));
  }

  /** The repository that a folder is in. A copy with no `.git` is known by its CODEOWNERS file, if `isLenient`. */
  static around(directory: string, isLenient: boolean): Checkout | undefined {
    const folders = [directory];
    for (let at = directory; dirname(at) !== at; at = dirname(at)) folders.push(dirname(at));
    const root =
      folders.find((each) => existsSync(join(each, '.git'))) ??
      (isLenient ? folders.find(codeownersIn) : undefined);
    return root === undefined ? undefined : new Checkout(root, directory);
  }

  get codeownersPath(): string | undefined {
    return codeownersIn(this.root);
  }

  /** The files that a reported path may mean. */
  filesAt(path: string): string[] {
    const named = this.withStem(withoutExtension(path));
    if (isAbsolutePath(path)) {
      const root = `${withSlashes(this.root)}/`;
      if (path.startsWith(root)) return [path.slice(root.length)];
      // The tests ran in a checkout somewhere else, such as in a container.
      return named
        .filter((file) => endsIn(path, file))
        .sort((a, b) => b.length - a.length)
        .slice(0, 1);
    }
    const exact = [posix.join(this.here, path), path].find((file) => existsSync(join(this.root, file)));
    return exact === undefined ? this.nearest(named.filter((file) => endsIn(file, path))) : [exact];
  }

  /** The files that may hold a class such as `com.acme.CartTest` or `tests.test_cart.TestTotals`. */
  filesOfClass(name: string): string[] {
    const parts = name.replace(/\$.*/, '').split('.');
    for (let count = parts.length; count > 0; count--) {
      const stem = parts.slice(0, count).join('/');
      const files = this.withStem(stem).filter((file) => endsIn(withoutExtension(file), stem));
      if (files.length > 0) return this.nearest(files);
      // Only a class lies within a file. Anything else that is left would be a folder.
      if (!/^\p{Lu}/u.test(parts[count - 1] ?? '')) break;
    }
    return [];
  }

  private nearest(files: string[]): string[] {
    const below = files.filter((file) => file.startsWith(`${this.here}/`));
    return below.length > 0 ? below : files;
  }

  /** Without git there are none, and paths are taken as they are given. */
  private withStem(stem: string): string[] {
    if (!this.byStem) {
      const { status, stdout } = spawnSync('git', ['ls-files', '-z'], {
        cwd: this.root,
        encoding: 'utf8',
        maxBuffer: LONGEST_LISTING_BYTES,
      });
      this.byStem = groupBy(status === 0 ? stdout.split('\0') : [], (file) =>
        withoutExtension(posix.basename(file)),
      );
    }
    return this.byStem.get(posix.basename(stem)) ?? [];
  }
}
