import type { BareTest, Ledger } from '../../ledger/index.js';
import { caseKeyOf } from '../../model/index.js';

/** The little that history needs of a case's description. Executions share one object. */
export interface CaseFacts {
  testId: string;
  name: string;
  /** Breaks ties, so that lists do not depend on the order in which results were found. */
  rank: number;
  /** Its platform, viewport, model and configuration together. */
  variant: string;
  model: string | undefined;
  configuration: string | undefined;
  agentVersion: string | undefined;
  isPromoted: boolean;
  owner: string | undefined;
}

const MOST_CASES = 300_000;

export class CaseFactsCache {
  private readonly byCase = new Map<number, { descriptionId: number; facts: CaseFacts }>();

  constructor(private readonly ledger: Ledger) {}

  of({ caseId, descriptionId }: Pick<BareTest, 'caseId' | 'descriptionId'>): CaseFacts {
    const known = this.byCase.get(caseId);
    if (known?.descriptionId === descriptionId) return known.facts;
    const description = this.ledger.cases.description(descriptionId);
    const { id: testId, name, platform, viewport, model, configuration, agent, owner } = description;
    const agentVersion = agent?.version;
    const isPromoted = description.regression === true;
    const isSame =
      known?.facts.testId === testId &&
      known.facts.name === name &&
      known.facts.agentVersion === agentVersion &&
      known.facts.isPromoted === isPromoted &&
      known.facts.owner === owner;
    const facts = isSame
      ? known.facts
      : {
          ...{ testId, name, model, configuration, agentVersion, owner, isPromoted },
          rank: Number.parseInt(caseKeyOf(description).slice(0, 13), 16),
          variant: [platform, viewport, model, configuration].join('\n'),
        };
    if (this.byCase.size >= MOST_CASES) this.byCase.clear();
    this.byCase.set(caseId, { descriptionId, facts });
    return facts;
  }
}
