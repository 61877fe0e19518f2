import { mkdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { writeTree } from '../support/files.js';
import { SWEEP, SWEEP_START, sweepFiles } from '../support/halos.js';
import { DAY, manualClock } from '../support/service.js';
import { runAt, startReading } from './api-client.js';

const VIDEO = '0123456789';
const SERVING = { server: { serve_artifacts: true } };

const testWith = (name, paths, kind = 'video') => ({
  name,
  outcome: 'failed',
  artifacts: paths.map((path) => ({ kind, path })),
});

/** One test that refers to `paths`, beside `files`. `artifact` asks for a path under that test's key. */
async function startWith(paths, files, { kind, config = SERVING } = {}) {
  const service = await startReading({
    files: { ...files, 'a.json': runAt(0, [testWith('a', paths, kind)]) },
    config,
  });
  const { run, tests } = await service.newest();
  const artifact = (path, init) =>
    service.get(`/artifacts/${tests[0].key}/${encodeURIComponent(path)}`, init);
  return { ...service, run, artifact };
}

describe('the artifact route', () => {
  it('is off unless asked for, and the page then names the file', async () => {
    const { artifact, page, run } = await startWith(['a.mp4'], { 'a.mp4': VIDEO }, { config: {} });
    expect((await artifact('a.mp4')).status).toBe(404);
    expect(await page(`/runs/${run.key}`)).toContain('<code>a.mp4</code>');
  });

  it("serves what the spans of a run, a group and a test's step link to", async () => {
    const artifacts = [{ kind: 'screenshot', path: 'shots/50% é.PNG' }];
    const steps = [{ name: 's', outcome: 'passed', artifacts }];
    const test = { name: 'a', outcome: 'passed', group: 'g', steps };
    const service = await startReading({
      files: {
        'a.json': runAt(0, [test], { artifacts, groups: [{ name: 'g', artifacts }] }),
        [artifacts[0].path]: 'png',
      },
      config: SERVING,
    });
    const links = service
      .spans()
      .flatMap(({ attributes }) => attributes['testrun.artifact.screenshot.url'] ?? []);
    expect(new Set(links).size).toBe(3);
    for (const link of links) {
      const response = await service.get(new URL(link).pathname);
      expect([response.headers.get('content-type'), await response.text()]).toEqual(['image/png', 'png']);
      expect(response.headers.get('x-content-type-options')).toBe('nosniff');
    }
  });

  it('answers a range, so that a video can seek', async () => {
    const { artifact } = await startWith(['a.mp4'], { 'a.mp4': VIDEO });
    const answers = {
      'bytes=2-4': [206, 'bytes 2-4/10', '234'],
      'bytes=7-': [206, 'bytes 7-9/10', '789'],
      'bytes=-2': [206, 'bytes 8-9/10', '89'],
      'bytes=8-99': [206, 'bytes 8-9/10', '89'],
      'bytes=10-': [416, 'bytes */10', ''],
      'bytes=4-2': [200, null, VIDEO],
      'bytes=0-1,4-5': [200, null, VIDEO],
    };
    for (const [range, expected] of Object.entries(answers)) {
      const response = await artifact('a.mp4', { headers: { range } });
      expect([response.status, response.headers.get('content-range'), await response.text()]).toEqual(
        expected,
      );
    }
  });

  it('answers HEAD, conditional requests and an empty file', async () => {
    const { artifact } = await startWith(['a.mp4', 'empty.webm'], { 'a.mp4': VIDEO, 'empty.webm': '' });
    const { headers } = await artifact('a.mp4', { method: 'HEAD' });
    expect(headers.get('content-length')).toBe('10');
    expect((await artifact('a.mp4', { headers: { 'if-none-match': headers.get('etag') } })).status).toBe(304);
    expect((await artifact('a.mp4', { headers: { range: 'bytes=2-4', 'if-range': '"old"' } })).status).toBe(
      200,
    );
    expect((await artifact('empty.webm')).status).toBe(200);
  });

  it('serves no other type of file, whatever kind a report calls it', async () => {
    const files = {
      'run.log': 'secret',
      'other.json': '{}',
      'a.svg': '<svg/>',
      'a.html': '<p>',
      'a.md': 'secret',
    };
    for (const kind of ['video', 'report']) {
      const { artifact, page, run } = await startWith(Object.keys(files), files, { kind });
      for (const path of Object.keys(files)) expect((await artifact(path)).status, path).toBe(404);
      expect(await page(`/runs/${run.key}`)).not.toContain('artifacts/');
    }
  });

  it('serves no file that this very result does not refer to', async () => {
    const files = {
      'a.mp4': VIDEO,
      'b.mp4': VIDEO,
      'c.mp4': VIDEO,
      'b.json': runAt(-1, [testWith('b', ['b.mp4'])]),
    };
    const { artifact, get, run } = await startWith(['a.mp4'], files);
    expect((await artifact('a.mp4')).status).toBe(200);
    for (const path of ['b.mp4', 'c.mp4', 'x/../c.mp4'])
      expect((await artifact(path)).status, path).toBe(404);
    for (const key of [run.key, 'nothing']) expect((await get(`/artifacts/${key}/a.mp4`)).status).toBe(404);
  });

  it('follows a link only to a video or an image inside the watched folder', async () => {
    const refused = ['out.mp4', 'log.mp4', 'beside/v.mp4', '../results-2/v.mp4', 'folder.mp4', 'gone.mp4'];
    const { artifact, home, dir } = await startWith([...refused, 'in.mp4'], {
      'v.mp4': VIDEO,
      'run.log': 'secret',
    });
    const outside = join(writeTree(join(home, 'results-2'), { 'v.mp4': VIDEO }), 'v.mp4');
    symlinkSync(outside, join(dir, 'out.mp4'));
    symlinkSync(join(home, 'results-2'), join(dir, 'beside'));
    symlinkSync('run.log', join(dir, 'log.mp4'));
    symlinkSync('v.mp4', join(dir, 'in.mp4'));
    mkdirSync(join(dir, 'folder.mp4'));
    for (const path of [...refused, outside]) expect((await artifact(path)).status, path).toBe(404);
    expect(await (await artifact('in.mp4')).text()).toBe(VIDEO);
  });

  it.each([
    'case #12.png',
    'is it paid?/shot.png',
    'GET users?id=1.png',
    'size#w=2.png',
    '100%.png',
    'a%20b.png',
  ])('serves %j from the links of its page and its span', async (name) => {
    const { page, get, run, spans } = await startWith([name], { [name]: 'png' }, { kind: 'screenshot' });
    const [, onPage] = /href="\.\.(\/artifacts\/[^"]+)"/.exec(await page(`/runs/${run.key}`));
    const [onSpan] = spans().flatMap(({ attributes }) => attributes['testrun.artifact.screenshot.url'] ?? []);
    for (const path of [onPage, new URL(onSpan).pathname]) expect(await (await get(path)).text()).toBe('png');
  });

  async function startMovedSweep(options) {
    const videos = {
      [`${SWEEP}/fast-1min/videos/scn_0000.mp4`]: 'fast',
      [`${SWEEP}/slow-1min/videos/scn_0000.mp4`]: 'slow',
    };
    const files = { ...sweepFiles({ 'fast-1min': [{ over: 200 }], 'slow-1min': [{}] }), ...videos };
    const service = await startReading({ files, clock: manualClock(SWEEP_START + DAY), ...options });
    mkdirSync(join(service.dir, 'kept #1'));
    renameSync(join(service.dir, SWEEP), join(service.dir, 'kept #1', SWEEP));
    await service.land({});
    await service.advance(DAY);
    return service;
  }

  it('follows a sweep that is moved within the folder, and never out of it', async () => {
    const { get, newest, api, dir, home } = await startMovedSweep({ config: SERVING });
    const { tests } = await newest();
    const video = `${SWEEP}/fast-1min/videos/scn_0000.mp4`;
    const [old, present] = ['', 'kept%20%231/'].map(
      (folder) => `/artifacts/${tests[0].key}/${folder}${video}`,
    );
    expect((await api('runs')).total).toBe(1);
    expect(tests[0].test.artifacts.at(-1).path).toBe(`kept #1/${video}`);
    for (const path of [old, present]) expect(await (await get(path)).text()).toBe('fast');

    rmSync(join(dir, 'kept #1', video));
    symlinkSync(
      join(writeTree(join(home, 'other'), { 'v.mp4': VIDEO }), 'v.mp4'),
      join(dir, 'kept #1', video),
    );
    for (const path of [old, present]) expect((await get(path)).status).toBe(404);
  });

  it('moves the links that a base URL gives too', async () => {
    const { newest } = await startMovedSweep({ watch: { artifact_base_url: 'https://lab.example/results' } });
    expect((await newest()).tests[0].test.artifacts.at(-1).url).toBe(
      `https://lab.example/results/kept%20%231/${SWEEP}/fast-1min/videos/scn_0000.mp4`,
    );
  });

  it("serves a Halos clip's report as plain text, and links a mismatch to its moment", async () => {
    const files = sweepFiles({ 'fast-1min': [{ over: 200, windows: [[4, 9, 'over-mute']] }] });
    const service = await startReading({ files, config: SERVING, clock: manualClock(SWEEP_START + DAY) });
    const { run, tests } = await service.newest();
    const folder = `/artifacts/${tests[0].key}/${SWEEP}/fast-1min`;
    const response = await service.get(`${folder}/reports/scn_0000.md`);
    expect(response.headers.get('content-type')).toBe('text/plain; charset=utf-8');
    expect(await response.text()).toBe(files[`${SWEEP}/fast-1min/reports/scn_0000.md`]);
    expect(await service.page(`/runs/${run.key}`)).toContain(`href="..${folder}/videos/scn_0000.mp4#t=4"`);
  });
});
