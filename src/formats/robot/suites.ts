import { type Group, idOf, isFailure, keyOf, type Step, type Test } from '../../model/index.js';
import {
  type Annotation,
  annotationsOfTags,
  ISSUES_ATTRIBUTE,
  issuesIn,
  ownerIn,
  TAGS_ATTRIBUTE,
} from '../support/annotations.js';
import { asCount } from '../support/json.js';
import type { Losses } from '../support/losses.js';
import { explain } from '../support/messages.js';
import { idOfTitles, pathSegments, TITLE_SEPARATOR } from '../support/names.js';
import { attributesOf, occurrenceCounter, someOf } from '../support/values.js';
import { attributeOf, childrenNamed, type XmlElement } from '../support/xml.js';
import type { Sensitive } from './arguments.js';
import type { Gathered, Keywords } from './keywords.js';
import { OUTCOME_BY_STATUS, reasonOf, triesIn } from './messages.js';
import { stampOf, type Times } from './times.js';

/** Robot marks as failed the tests that it never started. */
const NEVER_STARTED =
  /^(?:(?:Critical f|F)ailure|Error) occurred and exit-on-\w+ mode is in use|^Test execution stopped due to a fatal/;
const INTERRUPTED = /^Execution terminated by signal/;

/** What a suite hands down to its tests. */
interface Lineage {
  path: string[];
  annotations: Annotation[];
  sensitive: Sensitive[];
  /** Those that failed or skipped, innermost first. */
  teardowns: Step[];
}

interface Fixtures {
  sensitive: Sensitive[];
  teardown?: Step;
}

type Verdict = Pick<Test, 'outcome' | 'reason'> & { message: string };

/** Robot writes a test before its suite's teardown runs, and corrects it whenever it reads the file again. */
function afterTeardown({ outcome, message }: Verdict, teardown: Step): Verdict {
  const cause = teardown.explanation ?? '';
  if (teardown.outcome === 'skipped') {
    const earlier = message && `\n\nEarlier message:\n${message}`;
    return { outcome: 'skipped', message: `Skipped in parent suite teardown:\n${cause}${earlier}` };
  }
  const opening = message && outcome !== 'passed' ? `${message}\n\nAlso parent` : 'Parent';
  return {
    outcome: outcome === 'skipped' ? outcome : 'failed',
    message: `${opening} suite teardown failed:\n${cause}`,
  };
}

function explained(verdict: Verdict): Verdict {
  const { outcome, message } = verdict;
  if (outcome !== 'failed') return verdict;
  if (NEVER_STARTED.test(message)) return { outcome: 'blocked', reason: 'not_run', message };
  if (INTERRUPTED.test(message)) return { outcome: 'incomplete', reason: 'interrupted', message };
  return { outcome, reason: reasonOf(message), message };
}

/** Before version 4, tags and metadata had an element around them. */
function listed(element: XmlElement, name: string, holder: string, inner = name): XmlElement[] {
  return [
    ...childrenNamed(element, name),
    ...childrenNamed(element, holder).flatMap((list) => childrenNamed(list, inner)),
  ];
}

/** The tests and groups of one file. `take` is shown every element as it closes, and `read` walks what is left. */
export class Suites {
  readonly tests: Test[] = [];
  readonly groups: Group[] = [];
  private readonly gathered = new WeakMap<XmlElement, Gathered>();
  private readonly fixtures = new WeakMap<XmlElement, Fixtures>();
  private readonly occurrenceOf = occurrenceCounter();

  constructor(
    private readonly keywords: Keywords,
    private readonly times: Times,
    private readonly losses: Losses,
  ) {}

  take(element: XmlElement, parent: XmlElement): boolean {
    const isTaken = this.keywords.take(element, parent);
    if (element.name === 'test') this.gathered.set(element, this.keywords.collect());
    else if (element.name === 'kw' && parent.name === 'suite') {
      const fixtures = this.fixtures.get(parent) ?? { sensitive: [] };
      fixtures.sensitive.push(this.keywords.collect());
      if (attributeOf(element, 'type')?.toUpperCase() === 'TEARDOWN')
        fixtures.teardown = this.keywords.stepsOf(parent)?.at(-1);
      this.fixtures.set(parent, fixtures);
    }
    return isTaken;
  }

  /** `stamp` stands in for the start of a test that has none. Rebot has applied the teardowns already. */
  read(suite: XmlElement, stamp: string, isFromRebot: boolean, above?: Lineage): void {
    const { sensitive = [], teardown } = this.fixtures.get(suite) ?? {};
    const isDeciding = !isFromRebot && (teardown?.outcome === 'failed' || teardown?.ran === true);
    const metadata = listed(suite, 'meta', 'metadata', 'item');
    const lineage: Lineage = {
      path: [...(above?.path ?? []), attributeOf(suite, 'name') ?? 'unnamed suite'],
      annotations: [
        ...(above?.annotations ?? []),
        ...metadata.map(({ attributes, text }): Annotation => [attributes.name, text]),
      ],
      sensitive: [...(above?.sensitive ?? []), ...sensitive],
      teardowns: [...(isDeciding ? [teardown] : []), ...(above?.teardowns ?? [])],
    };
    const tests = childrenNamed(suite, 'test').map((test) => this.readTest(test, suite, lineage, stamp));
    const [first] = tests;
    if (first) {
      const times = this.times.of(childrenNamed(suite, 'status')[0]);
      this.groups.push({ key: keyOf('suite', first.key), name: lineage.path.join('.'), ...times });
    }
    for (const test of tests) this.tests.push(test);
    for (const inner of childrenNamed(suite, 'suite')) this.read(inner, stamp, isFromRebot, lineage);
  }

  private readTest(element: XmlElement, suite: XmlElement, lineage: Lineage, stamp: string): Test {
    const [status] = childrenNamed(element, 'status');
    const stated = OUTCOME_BY_STATUS.get(attributeOf(status, 'status'));
    if (!stated)
      this.losses.add('invalid', `the test at line ${element.line} has no status of PASS, FAIL or SKIP`);
    const { message, earlier } = triesIn(status?.text ?? '');
    const verdict = explained(
      lineage.teardowns.reduce(afterTeardown, { outcome: stated ?? 'incomplete', message }),
    );
    const [title, group] = [attributeOf(element, 'name') ?? 'unnamed test', lineage.path.join('.')];
    const source = attributeOf(suite, 'source');
    const identity = idOfTitles(...lineage.path, title);
    const occurrence = this.occurrenceOf(identity);
    // Rebot renames and regroups suites, and the result stays the same one.
    const execution = keyOf(title, pathSegments(source ?? '').at(-1), stampOf(status) ?? stamp);
    const tags = listed(element, 'tag', 'tags').map(({ text }) => text.trim());
    const annotations = [...lineage.annotations, ...annotationsOfTags(tags)];
    const gathered = this.gathered.get(element);
    // Only a message can repeat what a suite's setup was given.
    const isTold = verdict.outcome !== 'passed' || earlier.length > 0;
    const sensitive = [...(gathered ? [gathered] : []), ...(isTold ? lineage.sensitive : [])];
    const secrets = sensitive.flatMap(({ typed }) => [...typed]);
    for (const attempt of earlier) attempt.explanation = explain([attempt.explanation], secrets);
    return {
      key: keyOf('robot', execution, this.occurrenceOf(execution)),
      id: occurrence === 0 ? identity : idOf(identity, occurrence),
      name: group + TITLE_SEPARATOR + title,
      group,
      outcome: verdict.outcome,
      reason: verdict.reason,
      flaky: verdict.outcome === 'passed' && earlier.some(({ outcome }) => isFailure(outcome)),
      ...this.times.of(status),
      explanation: verdict.outcome === 'passed' ? undefined : explain([verdict.message], secrets),
      owner: ownerIn(annotations),
      attempts: earlier.length > 0 ? earlier.length + 1 : undefined,
      otherAttempts: someOf(earlier),
      steps: this.keywords.stepsOf(element),
      stdout: gathered?.log.trim() || undefined,
      secrets: someOf(secrets),
      privateText: someOf(sensitive.flatMap((each) => [...each.private])),
      attributes: attributesOf({
        'code.file.path': source,
        'code.line.number': asCount(attributeOf(element, 'line')),
        [TAGS_ATTRIBUTE]: someOf(tags),
        [ISSUES_ATTRIBUTE]: issuesIn(annotations),
        'testrun.robot.omitted_keywords': gathered?.omitted || undefined,
      }),
    };
  }
}
