import { ownerFinderOf } from '../config/owners/index.js';
import type { Settings } from '../config/settings.js';
import type { ReadTaskSettings } from '../ingest/reading/read-tasks.js';
import { takesProtobuf } from '../traces/destination.js';
import { encoderAhead } from '../traces/encode-ahead.js';

/** Plain data, since functions cannot cross to a thread. */
export interface PlainReadSettings extends Omit<ReadTaskSettings, 'encodeSpans'> {
  owners: Settings['owners'];
  spans: Settings['spans'] | undefined;
}

export function plainReadSettingsOf(settings: Settings): PlainReadSettings {
  const { entries, read, recording, stateDirectory, owners, destinations, spans } = settings;
  return {
    entries: entries.map((entry) => ({ ...entry, pathPattern: entry.pathPattern?.text })),
    read: { ...read, ownerOf: undefined },
    prices: recording.prices,
    stateDirectory,
    owners,
    spans: destinations.some(takesProtobuf) && !recording.layout.tracePerTest ? spans : undefined,
  };
}

export function readTaskSettingsOf(
  { owners, spans, ...settings }: PlainReadSettings,
  ownerOf = ownerFinderOf(owners),
): ReadTaskSettings {
  return {
    ...settings,
    read: { ...settings.read, ownerOf },
    encodeSpans: spans && ((labels) => encoderAhead(labels, spans)),
  };
}
