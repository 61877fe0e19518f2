import {
  type Action,
  type Attributes,
  cacheStatusOf,
  flattenTest,
  type Step,
  type Test,
  type ToolCall,
  type TreeNode,
} from '../model/index.js';
import { finishSpan, type SpanContext, startSpan } from './base-span.js';
import { describeStepEvaluation, describeTestEvaluation } from './evaluation.js';
import { describeFailure } from './failure.js';
import { GEN_AI, setUsage } from './gen-ai.js';
import { setAttribute, setSeconds, type Span } from './span.js';

function setEffort(attributes: Attributes, { llmMs, toolMs, attempts }: Test | Step): void {
  setSeconds(attributes, 'testrun.llm.seconds', llmMs);
  setSeconds(attributes, 'testrun.tool.seconds', toolMs);
  setAttribute(attributes, 'testrun.attempts', attempts);
}

function describeTest(span: Span, test: Test): void {
  const { attributes } = span;
  attributes['test.case.name'] = test.name;
  if (test.outcome === 'passed') attributes['test.case.result.status'] = 'pass';
  else if (span.errorMessage !== undefined) attributes['test.case.result.status'] = 'fail';
  attributes['testrun.test.id'] = test.id;
  attributes['testrun.test.flaky'] = test.flaky;
  setAttribute(attributes, 'testrun.test.group', test.group);
  setAttribute(attributes, 'testrun.test.owner', test.owner);
  setAttribute(attributes, 'testrun.test.platform', test.platform);
  setAttribute(attributes, 'testrun.test.viewport', test.viewport);
  setAttribute(attributes, 'testrun.test.stdout', test.stdout);
  setAttribute(attributes, 'testrun.cache.source', test.cacheSource);
  setAttribute(attributes, 'testrun.clip.verdict', test.clip?.verdict);
  setAttribute(attributes, 'testrun.scenario.name', test.clip?.scenario);
  setEffort(attributes, test);
  if (test.usage) setUsage(attributes, test.usage);
  describeTestEvaluation(span, test);
}

function describeStep(span: Span, step: Step, number: number): void {
  const { attributes } = span;
  attributes['testrun.step.number'] = number;
  setAttribute(attributes, 'testrun.step.type', step.type);
  setAttribute(attributes, 'testrun.step.ran', step.ran);
  setAttribute(attributes, 'testrun.step.execution_mode', step.executionMode);
  if (step.cache) {
    attributes['testrun.cache.status'] = cacheStatusOf(step.cache);
    attributes['testrun.cache.result'] = step.cache.result;
    attributes['testrun.cache.eligible'] = step.cache.eligible ?? true;
    setAttribute(attributes, 'testrun.cache.explanation', step.cache.explanation);
  }
  setEffort(attributes, step);
  describeStepEvaluation(span, step);
}

function describeToolCall(span: Span, call: ToolCall): void {
  span.name = `execute_tool ${call.name}`;
  span.attributes[GEN_AI.operation] = 'execute_tool';
  span.attributes[GEN_AI.toolName] = call.name;
  setAttribute(span.attributes, GEN_AI.toolArguments, call.input);
  setAttribute(span.attributes, GEN_AI.toolResult, call.output);
}

function describeAction(span: Span, action: Action): void {
  const { attributes } = span;
  attributes['testrun.action.type'] = action.type ?? action.name;
  setAttribute(attributes, 'testrun.action.repeated', action.repeated);
  setAttribute(attributes, 'testrun.typed_text', action.typedText);
  if (action.usage) setUsage(attributes, [action.usage]);
  if (action.type === 'tool_call' && !action.toolCalls) {
    describeToolCall(span, action);
    return;
  }
  setAttribute(attributes, 'testrun.action.input', action.input);
  setAttribute(attributes, 'testrun.action.output', action.output);
  if (action.type !== 'model_call') return;
  const model = action.usage?.model ?? action.name;
  span.name = `chat ${model}`;
  attributes[GEN_AI.model] = model;
  span.isClient = true;
  attributes[GEN_AI.operation] = 'chat';
}

function spanOf(node: TreeNode, index: number, parent: Span | undefined, context: SpanContext): Span {
  const { kind, startTime, endTime } = node;
  const name = node.kind === 'attempt' ? `attempt ${node.number}` : node.value.name;
  const span = startSpan({ kind, name, index, parent, startTime, endTime }, node.value, context);
  if (node.kind === 'action') describeAction(span, node.value);
  else if (node.kind === 'step') describeStep(span, node.value, node.number);
  else if (node.kind === 'test') describeTest(span, node.value);
  else if (node.kind === 'tool_call') describeToolCall(span, node.value);
  else span.attributes['testrun.attempt.number'] = node.number;
  if (node.kind === 'test') describeFailure(span, node.value, context);
  return finishSpan(span, node.value, context.options);
}

export function testSpans(
  test: Test,
  context: SpanContext,
  nodes: readonly TreeNode[] = flattenTest(test),
): Span[] {
  const spans: Span[] = [];
  for (const node of nodes)
    spans.push(spanOf(node, spans.length, node.parent < 0 ? undefined : spans[node.parent], context));
  return spans;
}
