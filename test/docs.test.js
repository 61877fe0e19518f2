import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { PROJECT } from './support/files.js';

const docs = readdirSync(join(PROJECT, 'docs'), { recursive: true }).filter((name) => name.endsWith('.md'));
const pages = ['README.md', 'CHANGELOG.md', 'examples/README.md', ...docs.map((name) => join('docs', name))];

const proseOf = (path) => readFileSync(path, 'utf8').replace(/```[^]*?```/g, '');

function anchorsOf(path) {
  return [...proseOf(path).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w\s-]/g, '')
      .replaceAll(' ', '-'),
  );
}

it.each(pages)('%s links only to files and headings that exist', (page) => {
  const path = join(PROJECT, page);
  const links = [...proseOf(path).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)];
  const broken = links.filter(([, file, anchor]) => {
    const target = file === '' ? path : join(dirname(path), file);
    return !existsSync(target) || (anchor !== '' && !anchorsOf(target).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});
