import type { MigrationListener } from '../ledger/index.js';

const STEPS = 10;

/** Says a line at the start of an upgrade, and at each tenth of it. */
export function upgradeReporter(say: (line: string) => void): MigrationListener {
  let shown = -1;
  return ({ from, to, done, total }) => {
    const step = total === 0 ? STEPS : Math.floor((STEPS * done) / total);
    if (step === shown) return;
    const advice = shown < 0 ? '. It is safe to stop: the old state stays until the new one is whole' : '';
    say(
      `Upgrading the state from version ${from} to ${to}: ${(100 * step) / STEPS}% of ${total} results${advice}`,
    );
    shown = step;
  };
}
