// Saves the state that this build makes of test/ledger/fixtures/results.zip, for every later release to open.
// Run it when a release adds a migration. The fixtures of released versions are never made again.
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { unzipSync } from 'fflate';
import { pino } from 'pino';
import { openService } from '../src/cli/service.js';
import { resolveSettings } from '../src/config/settings.js';
import { STATE_VERSION } from '../src/ledger/schema.js';
import { spansOf } from '../src/traces/index.js';

const fixtures = fileURLToPath(new URL('../test/ledger/fixtures', import.meta.url));
const home = mkdtempSync(join(tmpdir(), 'testrun-'));
for (const [path, bytes] of Object.entries(unzipSync(readFileSync(join(fixtures, 'results.zip'))))) {
  mkdirSync(dirname(join(home, path)), { recursive: true });
  writeFileSync(join(home, path), bytes);
}

const settings = resolveSettings({ config: join(home, 'config.yaml'), port: '0' }, {});
const service = await openService(settings, { log: pino({ level: 'warn' }) });
await service.run();
const range = { from: 0, to: service.ledger.outbox.head };
const spans = spansOf({ entries: service.ledger.outbox.read(range), range, options: settings.spans });
const expected = {
  madeAt: Date.now(),
  metrics: await (await fetch(`${service.url}/metrics`)).text(),
  spans: spans.map(({ traceId, spanId, name }) => [traceId, spanId, name]),
};
await service.stop();

const target = join(fixtures, `version-${STATE_VERSION}`);
mkdirSync(target, { recursive: true });
writeFileSync(join(target, 'ledger.db.gz'), gzipSync(readFileSync(join(home, 'state', 'ledger.db'))));
writeFileSync(join(target, 'expected.json.gz'), gzipSync(JSON.stringify(expected)));
rmSync(home, { recursive: true });
