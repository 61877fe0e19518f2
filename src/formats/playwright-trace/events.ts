import type { ResultEvent } from '../../model/index.js';
import { asObject, asText, type JsonObject } from '../support/json.js';
import { attributesOf } from '../support/values.js';
import { failedRequestOf } from './requests.js';
import { type Owner, urlOwnerIn } from './site.js';
import type { Call, Stream } from './streams.js';

/** With no handler, Playwright dismisses a dialog without a call, and accepts one that asks to leave. */
function dialogOf(params: JsonObject, answer: Call | undefined): ResultEvent {
  const isAccepted = answer ? answer.before.method === 'accept' : params.type === 'beforeunload';
  return {
    name: 'dialog',
    kind: isAccepted ? 'accepted' : 'dismissed',
    message: asText(params.message),
    typedText: asText(answer?.params.promptText),
    attributes: attributesOf({ 'testrun.dialog.type': asText(params.type) }),
  };
}

function scriptErrorOf(params: JsonObject, ownerOf: Owner): ResultEvent {
  const thrown = asObject(params.error);
  const error = asObject(thrown?.error);
  const source =
    asText(asObject(params.location)?.url) ??
    /^\s*at .*?(https?:\/\/[^\s)]+)/m.exec(asText(error?.stack) ?? '')?.[1];
  return {
    name: 'script_error',
    kind: ownerOf(source),
    message: asText(error?.message) ?? asText(asObject(thrown?.value)?.s),
    attributes: attributesOf({ 'exception.type': asText(error?.name), 'code.file.path': source }),
  };
}

/** What the page logs is captured output, so the text is left out. */
function consoleErrorOf(line: JsonObject, ownerOf: Owner): ResultEvent | undefined {
  if (line.messageType !== 'error' || asText(line.text)?.startsWith('Failed to load resource'))
    return undefined;
  const source = asText(asObject(line.location)?.url);
  return {
    name: 'console_error',
    kind: ownerOf(source),
    attributes: attributesOf({ 'code.file.path': source }),
  };
}

export function eventsOf(stream: Stream): ResultEvent[] {
  const ownerOf = urlOwnerIn(stream);
  const answers = stream.calls.filter(({ before }) => before.class === 'Dialog');
  const events = stream.requests.map((entry) => failedRequestOf(entry, ownerOf));
  // The first tab is no event. It opened before the recording began if the first call already acts on a page.
  let tabs = /^(Frame|Page)$/.test(asText(stream.calls[0]?.before.class) ?? '') ? 1 : 0;
  // Backwards, so that a dialog nobody answered cannot take the answer to a later one.
  const dialogs = stream.notes
    .filter(({ line }) => line.type === 'event' && line.method === 'dialog')
    .reverse();
  for (const { line, time } of dialogs) {
    let answer: Call | undefined;
    while ((answers.at(-1)?.start ?? -Infinity) >= (time ?? Infinity)) answer = answers.pop();
    events.push({ ...dialogOf(asObject(line.params) ?? {}, answer), time });
  }
  for (const { line, time } of stream.notes) {
    const params = asObject(line.params) ?? {};
    let event: ResultEvent | undefined;
    if (line.type === 'console') event = consoleErrorOf(line, ownerOf);
    else if (line.method === 'pageError') event = scriptErrorOf(params, ownerOf);
    else if (line.method === 'page' && (tabs++ > 0 || params.openerPageId))
      event = { name: 'tab', kind: 'opened' };
    if (event) events.push({ ...event, time });
  }
  return events.filter((event) => event !== undefined);
}
