import { type Artifact, isFailure, LIMITS, type Step } from '../../model/index.js';
import { attachmentOf } from '../support/attachments.js';
import { explain } from '../support/messages.js';
import { attributesOf, someOf } from '../support/values.js';
import { LOG_OPENING } from '../support/xml-text.js';
import { attributeOf, childrenNamed, type XmlElement } from '../support/xml.js';
import { noteArguments, noteLogged, type Sensitive, templateOf } from './arguments.js';
import { OUTCOME_BY_STATUS, plainText } from './messages.js';
import type { Times } from './times.js';

const BODY = new Set('kw for while iter if try branch group variable return break continue error'.split(' '));
const SCREENSHOT = /<img [^<>]{0,200}?src="([^"]{1,1000})"/;
/** A loop can run millions of keywords. Past this many in a test, nested ones are kept only if they fail. */
const MOST_STEPS = 10_000;
const DEEPEST = LIMITS.nesting - 8;

/** What lay inside one element. */
interface Inside {
  steps: Step[];
  depth: number;
  rounds: number;
  failure?: string;
  artifacts?: Artifact[];
}

/** What lay inside a test, or a suite's setup or teardown, at any depth. */
export interface Gathered extends Sensitive {
  log: string;
  stepCount: number;
  omitted: number;
}

function nothingGathered(): Gathered {
  return { typed: new Set(), private: new Set(), log: '', stepCount: 0, omitted: 0 };
}

function kindOf(element: XmlElement): string | undefined {
  return attributeOf(element, 'type')?.toUpperCase();
}

/** Conditions and loop values are arguments, and so no part of a name. */
function nameOf(element: XmlElement, parent: Inside): string {
  const [kind, name] = [kindOf(element), templateOf(element) ?? attributeOf(element, 'name')];
  // Before version 4, a loop and its rounds were keywords named after their values.
  if (element.name === 'iter' || kind === 'FORITEM' || kind === 'FOR ITERATION')
    return `Iteration ${++parent.rounds}`;
  if (element.name === 'branch' || kind === 'FOR') return kind ?? 'IF';
  if (element.name === 'variable') return `VAR ${name ?? ''}`.trim();
  return name ?? (element.name === 'try' ? 'TRY/EXCEPT' : element.name.toUpperCase());
}

/** Makes a step of each keyword as it closes, so that a large file is never in memory as a tree. */
export class Keywords {
  private readonly insides = new WeakMap<XmlElement, Inside>();
  private gathered = nothingGathered();

  constructor(
    private readonly times: Times,
    private readonly directory: string,
  ) {}

  /** Returns whether the element is of no further use. */
  take(element: XmlElement, parent: XmlElement): boolean {
    if (element.name === 'msg') this.takeMessage(element, this.inside(parent));
    else if (BODY.has(element.name)) this.takeKeyword(element, parent);
    else return element.name === 'doc';
    return true;
  }

  stepsOf(element: XmlElement): Step[] | undefined {
    return someOf(this.inside(element).steps);
  }

  /** Hands over what was gathered since the last call. */
  collect(): Gathered {
    const { gathered } = this;
    this.gathered = nothingGathered();
    return gathered;
  }

  private inside(element: XmlElement): Inside {
    const inside = this.insides.get(element) ?? { steps: [], depth: 0, rounds: 0 };
    this.insides.set(element, inside);
    return inside;
  }

  private takeMessage({ text, attributes }: XmlElement, parent: Inside): void {
    const isHtml = attributes.html === 'true' || attributes.html === 'yes';
    if (attributes.level === 'FAIL') parent.failure = isHtml ? `*HTML*${text}` : text;
    const source = isHtml ? SCREENSHOT.exec(text)?.[1] : undefined;
    const screenshot = source === undefined ? undefined : attachmentOf(source, this.directory);
    if (screenshot) (parent.artifacts ??= []).push(screenshot);
    noteLogged(text, this.gathered);
    if (!isHtml && this.gathered.log.length < LOG_OPENING) this.gathered.log += `${text}\n`;
  }

  private takeKeyword(element: XmlElement, holder: XmlElement): void {
    const [inside, parent, { gathered }] = [this.inside(element), this.inside(holder), this];
    noteArguments(element, gathered);
    const step = this.stepOf(element, inside, parent);
    // A branch that was not taken is no step that the test failed to reach.
    if (element.name === 'branch' && step.ran === false) return;
    const isFailed = isFailure(step.outcome);
    const isSpared = holder.name === 'test' || holder.name === 'suite' || step.steps !== undefined;
    if (!isSpared && gathered.stepCount >= MOST_STEPS * (isFailed ? 2 : 1)) {
      gathered.omitted++;
      if (isFailed) parent.failure ??= step.explanation;
      return;
    }
    // An IF is only its branches. Where keywords nest too deep, those that give way are the outer ones.
    const isPassedOver = inside.steps.length > 0 && (element.name === 'if' || inside.depth >= DEEPEST);
    if (isPassedOver && holder.name !== 'suite') {
      for (const inner of inside.steps) parent.steps.push(inner);
      parent.depth = Math.max(parent.depth, inside.depth);
      return;
    }
    gathered.stepCount++;
    parent.steps.push(step);
    parent.depth = Math.max(parent.depth, inside.depth + 1);
  }

  private stepOf(element: XmlElement, inside: Inside, parent: Inside): Step {
    const [status] = childrenNamed(element, 'status');
    const [stated, kind] = [attributeOf(status, 'status'), kindOf(element)];
    const outcome = OUTCOME_BY_STATUS.get(stated) ?? 'incomplete';
    const step: Step = {
      name: nameOf(element, parent),
      type: kind === 'SETUP' || kind === 'TEARDOWN' ? 'hook' : 'step',
      outcome,
      ...this.times.of(status),
      steps: someOf(inside.steps),
      artifacts: inside.artifacts,
      attributes: attributesOf({
        'testrun.robot.library': attributeOf(element, 'owner') ?? attributeOf(element, 'library'),
      }),
    };
    if (outcome === 'skipped') step.ran = stated === 'SKIP';
    if (outcome !== 'failed' && stated !== 'SKIP') return step;
    // Before version 7 only the innermost keyword has its failure, and that as a log message.
    const inherited = inside.steps.findLast((inner) => inner.outcome === outcome)?.explanation;
    const secrets: string[] = [];
    step.explanation =
      explain([plainText(status?.text.trim() || (inside.failure ?? ''))], secrets) ?? inherited;
    for (const secret of secrets) this.gathered.typed.add(secret);
    return step;
  }
}
