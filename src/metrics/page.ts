import { setImmediate as nextTurn } from 'node:timers/promises';
import type { LiveReports, ScopeReport } from '../history/index.js';
import type { Ledger, Scope } from '../ledger/index.js';
import { METRICS, ownLabelsOf } from './catalogue.js';
import { type Dialect, OPENMETRICS_END, writeByMetric, writeHeader, writeLabels } from './exposition.js';
import type { Metric, Sample } from './metric.js';
import { Resumptions } from './resumptions.js';
import { gaugesOf } from './scope-gauges.js';

/** One scope's samples at a moment when its counters and gauges agreed. */
export interface ScopeSamples {
  scope: Scope;
  totals: readonly Sample[];
  gauges: readonly Sample[];
}

interface Published extends ScopeSamples {
  report: ScopeReport;
  text: Partial<Record<Dialect, Map<Metric, Buffer>>>;
}

/** The published samples. Scrapes read text that is already written, and never wait for a computation. */
export class MetricsPage {
  private published = new Map<number, Published>();
  private readonly changedTotals = new Set<number>();
  private pages: Partial<Record<Dialect, Buffer>> = {};
  private readonly resumptions: Resumptions;

  constructor(
    private readonly ledger: Ledger,
    private readonly reports: LiveReports,
    now: () => number,
  ) {
    this.resumptions = new Resumptions(ledger.totals, reports.options.idleAfterMs, now);
  }

  noteNewTotals(scopeId: number): void {
    this.changedTotals.add(scopeId);
  }

  /** Publishes the present reports, and the totals that go with them. Nothing may be recorded until it resolves. */
  async refresh(): Promise<void> {
    const next = new Map<number, Published>();
    let isChanged = false;
    for (const report of this.reports.all()) {
      const { scope } = report;
      const previous = this.published.get(scope.id);
      const keptGauges = previous?.report === report ? previous.gauges : undefined;
      if (previous && keptGauges && !this.changedTotals.has(scope.id) && !this.resumptions.hasLapsed(scope)) {
        next.set(scope.id, previous);
        continue;
      }
      const gauges = keptGauges ?? gaugesOf(report, this.reports.options);
      const totals = [...this.totalsOf(scope), ...this.resumptions.observe(scope)];
      next.set(scope.id, { scope, totals, gauges, report, text: {} });
      isChanged = true;
      await nextTurn();
    }
    this.changedTotals.clear();
    if (isChanged || next.size !== this.published.size) this.pages = {};
    this.published = next;
  }

  samples(): ScopeSamples[] {
    return [...this.published.values()];
  }

  /** The page in pieces, with the exporter's own `health` samples and the text of its `timings` last. */
  render(dialect: Dialect, health: readonly Sample[], timings: string): Buffer[] {
    let tail = '';
    for (const [metric, text] of writeByMetric(health, {})) tail += writeHeader(metric, dialect) + text;
    tail += timings;
    if (dialect === 'openmetrics') tail += OPENMETRICS_END;
    return [(this.pages[dialect] ??= this.writeResults(dialect)), Buffer.from(tail)];
  }

  private totalsOf(scope: Scope): Sample[] {
    return [...this.ledger.totals.seriesOf(scope.id)].flatMap(
      ({ metric: name, labels, totals, exemplars, retiredAt }) => {
        const metric = retiredAt === null ? METRICS.get(name) : undefined;
        return metric
          ? [
              {
                metric,
                labels: ownLabelsOf({ labels }, scope.labels),
                values: [...totals],
                exemplars: exemplars && { ...exemplars },
              },
            ]
          : [];
      },
    );
  }

  private writeResults(dialect: Dialect): Buffer {
    const scopes = [...this.published.values()].map(
      (entry) => (entry.text[dialect] ??= writeScope(entry, dialect)),
    );
    const pieces: Buffer[] = [];
    for (const metric of METRICS.values()) {
      const texts = scopes.flatMap((text) => text.get(metric) ?? []);
      if (texts.length > 0) pieces.push(Buffer.from(writeHeader(metric, dialect)), ...texts);
    }
    return Buffer.concat(pieces);
  }
}

function writeScope({ scope, totals, gauges }: ScopeSamples, dialect: Dialect): Map<Metric, Buffer> {
  const { suite, format, ref_kind, ...custom } = scope.labels;
  const texts = writeByMetric([...totals, ...gauges], {
    commonLabels: writeLabels({ suite, format, ref_kind, ...custom }),
    withExemplars: dialect === 'openmetrics',
  });
  return new Map([...texts].map(([metric, text]) => [metric, Buffer.from(text)]));
}
