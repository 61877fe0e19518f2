import { caseKeyOf, type FormatName, groupBy } from '../../model/index.js';
import type { Side, SideCase } from './side.js';

export interface Pair {
  base: SideCase;
  head: SideCase;
}

export interface Pairing {
  pairs: Pair[];
  added: SideCase[];
  removed: SideCase[];
}

type Trait = (each: SideCase) => string;

/** Their ids hold the prompt or the solver, which is often the very thing that is compared. */
const PAIRED_BY_NAME = new Set<FormatName>(['promptfoo', 'inspect']);

const benchmarkOf: Trait = ({ run }) => run.header.benchmark?.name ?? '';
const platformOf: Trait = ({ description }) => JSON.stringify([description.platform, description.viewport]);
const variantOf: Trait = ({ description }) => JSON.stringify([description.model, description.configuration]);

/** A case's name less the provider and the number of the trial, which its format added. */
export function plainNameOf({ description: { name, configuration }, run }: SideCase): string {
  if (run.header.format === 'inspect') return name.replace(/ \[epoch \d+\]$/, '');
  if (run.header.format !== 'promptfoo') return name;
  const opening = ` [${configuration ?? ''}`;
  const at = name.lastIndexOf(opening);
  const [found, prompt] =
    /^(?:(?:, )?(prompt [^,\]]+))?(?:(?:, )?#\d+)?\]$/.exec(name.slice(at + opening.length)) ?? [];
  if (at < 0 || found === undefined) return name;
  return name.slice(0, at) + (prompt === undefined ? '' : ` [${prompt}]`);
}

/** Cases of one name are told apart by their group, and then by their order. */
function namesOf({ ledger }: Side, cases: readonly SideCase[]): [SideCase, string][] {
  const seen = new Map<string, number>();
  return cases.map((each) => {
    const name = JSON.stringify([plainNameOf(each), ledger.tests.read(each.firstId).group]);
    const own = [name, benchmarkOf(each), platformOf(each), variantOf(each)].join();
    seen.set(own, (seen.get(own) ?? 0) + 1);
    return [each, `${name} ${seen.get(own)}`];
  });
}

/** Pairs the cases that are still alone, where a key fits just one on each side. */
function pairBy({ pairs, added, removed }: Pairing, keyOf: (each: SideCase) => string | undefined): Pairing {
  const heads = groupBy(added, keyOf);
  const found = [...groupBy(removed, keyOf)].flatMap(([key, [base, otherBase]]) => {
    const [head, otherHead] = heads.get(key) ?? [];
    return key !== undefined && base && head && !otherBase && !otherHead ? { base, head } : [];
  });
  const taken = new Set(found.flatMap(({ base, head }) => [base, head]));
  const isAlone = (each: SideCase): boolean => !taken.has(each);
  return { pairs: [...pairs, ...found], added: added.filter(isAlone), removed: removed.filter(isAlone) };
}

/** Where the sides have no model or no platform in common, that is what they are compared by, and it need not match. */
export function pairCases(base: Side, head: Side): Pairing {
  const isShared = (trait: Trait): boolean => {
    const values = new Set(base.cases.map(trait));
    return head.cases.some((each) => values.has(trait(each)));
  };
  const nameBenchmarks = [base, head].every(({ cases }) => cases.some(benchmarkOf));
  const benchmarks = nameBenchmarks ? [benchmarkOf] : [];
  const traits = [...benchmarks, ...[platformOf, variantOf].filter(isShared)];
  const keyOf = (each: SideCase, subject: string, kept = traits): string =>
    JSON.stringify([subject, ...kept.map((trait) => trait(each))]);

  let pairing: Pairing = { pairs: [], added: head.cases, removed: base.cases };
  pairing = pairBy(pairing, (each) => keyOf(each, caseKeyOf(each.description), benchmarks));
  if (!traits.includes(platformOf) || !traits.includes(variantOf))
    pairing = pairBy(pairing, (each) => keyOf(each, each.description.id));
  const goesByName = ({ run }: SideCase): boolean =>
    !traits.includes(variantOf) || PAIRED_BY_NAME.has(run.header.format);
  const names = new Map([
    ...namesOf(base, pairing.removed.filter(goesByName)),
    ...namesOf(head, pairing.added.filter(goesByName)),
  ]);
  return pairBy(pairing, (each) => {
    const name = names.get(each);
    return name && keyOf(each, name);
  });
}
