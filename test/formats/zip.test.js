import { realpathSync } from 'node:fs';
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { DiskFolder } from '../../src/formats/support/disk-folder.js';
import { looksLikeZipWith, openZip } from '../../src/formats/support/zip.js';
import { CORPUS, describeShared, tempDir, writeTree } from '../support/files.js';
import { archiveOf, zstdFrame } from './support/archive.js';

function fileOf(bytes, maxBytes = 1_000_000) {
  const root = writeTree(tempDir(), { 'a.zip': bytes });
  return new DiskFolder(root, maxBytes).file(join(root, 'a.zip'));
}

const refusal = (reason, message) =>
  expect.objectContaining({ reason, message: expect.stringMatching(message) });

describe('openZip', () => {
  const frames = Buffer.concat([zstdFrame(['one ', 'two ']), zstdFrame(['three'], { windowLog: 30 })]);
  const members = [
    { name: 'folder/', method: 0 },
    { name: 'stored', content: 'plain', method: 0 },
    { name: 'deflated', content: 'old' },
    { name: 'frames', content: 'one two three', method: 93, packed: frames },
    { name: 'deflated', content: 'new' },
  ];

  it('reads the separator of Windows as a slash', () => {
    const zip = openZip(fileOf(archiveOf([{ name: 'samples\\a.json', content: '{}' }])));
    expect(zip.read('samples/a.json').toString()).toBe('{}');
  });

  it.each([false, true])('reads stored, deflated and Zstandard members (zip64: %s)', (zip64) => {
    const zip = openZip(fileOf(archiveOf(members, { zip64 })));
    expect(zip.names).toEqual(['stored', 'deflated', 'frames']);
    expect(zip.names.map((name) => zip.read(name).toString())).toEqual(['plain', 'new', 'one two three']);
  });

  it('holds the total that is unpacked under the limit', () => {
    const halves = ['a', 'b'].map((name) => ({ name, content: ' '.repeat(600_000) }));
    const zip = openZip(fileOf(archiveOf(halves)));
    expect(zip.read('a')).toHaveLength(600_000);
    expect(() => zip.read('b')).toThrow(refusal('too_large', /limits.file_size/));
  });

  it('stops a member that claims to be small, and still lists it', () => {
    const packed = zstdFrame(Array(5000).fill({ repeat: 131_072 }));
    const zip = openZip(fileOf(archiveOf([{ name: 'bomb', content: 'x', method: 93, packed }])));
    expect(zip.names).toEqual(['bomb']);
    expect(() => zip.read('bomb')).toThrow(refusal('too_large', /unpacks to more/));
  });

  it.each([
    [{ content: 'right', method: 0, packed: Buffer.from('wrong') }, 'malformed', /member 1 .* is damaged/],
    [{ content: 'x', method: 93, packed: frames.subarray(0, 11) }, 'malformed', /is damaged/],
    [{ method: 12 }, 'unsupported', /method 12/],
    [{ flags: 1 }, 'unsupported', /encrypted/],
    [{ method: 93, packed: zstdFrame(Array(9000).fill(''), { windowLog: 30 }) }, 'too_large', /too long/],
  ])('names the cause of a bad member (%#)', (member, reason, message) => {
    const zip = openZip(fileOf(archiveOf([{ name: 'a', ...member }])));
    expect(() => zip.read('a')).toThrow(refusal(reason, message));
  });

  it('says that a cut archive ends early, while its names can still be told', () => {
    const file = fileOf(archiveOf(members).subarray(0, 100));
    expect(() => openZip(file)).toThrow(refusal('truncated', /at byte 100/));
    expect([looksLikeZipWith(file, /^stored$/), looksLikeZipWith(file, /^frames$/)]).toEqual([true, false]);
  });

  it('finds the names at both ends of an oversized archive', () => {
    const bulk = { name: 'first', method: 0, packed: randomBytes(3_000_000) };
    const file = fileOf(archiveOf([bulk, { name: 'last' }]));
    expect(() => openZip(file)).toThrow(refusal('too_large', /over the limit/));
    expect([/^first$/, /^last$/, /^other$/].map((name) => looksLikeZipWith(file, name))).toEqual([
      true,
      true,
      false,
    ]);
  });
});

describeShared('real archives', () => {
  it.each(['inspect', 'playwright-trace'])(
    'unpacks every member in the %s corpus to its checksum',
    (name) => {
      const folder = new DiskFolder(realpathSync(join(CORPUS, name)), 2 ** 27);
      const files = folder.list(folder.root).map((entry) => folder.file(join(folder.root, entry.name)));
      const zips = files.filter((file) => file?.syntax() === 'zip').map(openZip);
      expect(zips.flatMap((zip) => zip.names.map(zip.read)).length).toBeGreaterThan(10);
    },
  );
});
