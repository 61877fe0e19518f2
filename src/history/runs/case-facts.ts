import type { BareTest, Ledger, TestDescription } from '../../ledger/index.js';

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

type Described = Pick<BareTest, 'caseId' | 'descriptionId'>;

function factsOf(key: string, description: TestDescription): CaseFacts {
  const { id: testId, name, platform, viewport, model, configuration, agent, owner } = description;
  return {
    testId,
    name,
    rank: Number.parseInt(key.slice(0, 13), 16),
    variant: [platform, viewport, model, configuration].join('\n'),
    model,
    configuration,
    agentVersion: agent?.version,
    isPromoted: description.regression === true,
    owner,
  };
}

/** What may change while the case stays the same. */
const CHANGING_FACTS = ['testId', 'name', 'agentVersion', 'isPromoted', 'owner'] as const;

export class CaseFactsCache {
  private readonly byCase = new Map<number, { descriptionId: number; facts: CaseFacts }>();

  constructor(private readonly ledger: Ledger) {}

  of(test: Described): CaseFacts {
    return this.known(test) ?? (this.ofAll([test])[0] as CaseFacts);
  }

  ofAll(tests: readonly Described[]): CaseFacts[] {
    const known = tests.map((test) => this.known(test));
    const unknown = tests.filter((_, at) => !known[at]);
    const read = (unknown.length > 0 ? this.ledger.cases.described(unknown) : []).map(
      ({ key, description }, at) => this.keep(unknown[at] as Described, factsOf(key, description)),
    );
    let next = 0;
    return known.map((facts) => facts ?? (read[next++] as CaseFacts));
  }

  private known({ caseId, descriptionId }: Described): CaseFacts | undefined {
    const known = this.byCase.get(caseId);
    return known?.descriptionId === descriptionId ? known.facts : undefined;
  }

  private keep({ caseId, descriptionId }: Described, read: CaseFacts): CaseFacts {
    const last = this.byCase.get(caseId)?.facts;
    const facts = last && CHANGING_FACTS.every((fact) => last[fact] === read[fact]) ? last : read;
    if (this.byCase.size >= MOST_CASES) this.byCase.clear();
    this.byCase.set(caseId, { descriptionId, facts });
    return facts;
  }
}
