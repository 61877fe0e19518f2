// How a table's columns are named, sized and coloured.
import { TableCellDisplayMode } from '@grafana/grafana-foundation-sdk/common';
import { type DynamicConfigValue, MappingType } from '@grafana/grafana-foundation-sdk/dashboard';
import type { CellLink } from './links.js';
import {
  AGO,
  colouredValues,
  type Look,
  OUTCOME_COLOURS,
  propertiesOfLook,
  STATE_COLOURS,
  VERDICT_COLOURS,
} from './looks.js';

/** Their values are addresses. */
const LINK_LABELS = ['link', 'commits_url'];
const HEADINGS: Record<string, string | undefined> = {
  link: 'Trace',
  commits_url: 'Changes',
  last_pass_commit: 'Last pass',
  test_group: 'Group',
  test_variant: 'Variant',
  step_number: 'No.',
  benchmark_environment: 'Environment',
  benchmark_instance: 'Deployment',
};
const LABEL_COLOURS: Record<string, Record<string, string> | undefined> = {
  outcome: OUTCOME_COLOURS,
  state: STATE_COLOURS,
  verdict: { ...OUTCOME_COLOURS, ...VERDICT_COLOURS },
};
export const STEP_NUMBER = 'step_number';
/** Most tests have one or two of these labels. A column for each would push a table's figures out of sight. */
export const VARIANT_LABELS = ['platform', 'viewport', 'model', 'configuration'];
/** The one column that shows them all. */
export const VARIANT = 'test_variant';
/** In pixels, for the labels whose values are longer than their headings. */
const LABEL_WIDTHS: Record<string, number | undefined> = {
  suite: 170,
  reason: 200,
  main_cause: 200,
  score: 150,
  platform: 140,
  test_variant: 210,
  model: 120,
  instance: 150,
  owner: 130,
  work: 110,
  subject: 200,
  state: 120,
};
const SENTENCES = ['test', 'step', 'folder', 'message', 'tests'];
const NAMES = ['suite', 'scenario', 'reason', 'banner', 'benchmark', 'instance'];
const [SENTENCE_WIDTH, NAME_WIDTH] = [190, 150];
const [NUMBER_WIDTH, AGO_WIDTH] = [80, 140];
const COLOURED_TEXT = { id: 'custom.cellOptions', value: { type: TableCellDisplayMode.ColorText } };

export function headingOf(label: string): string {
  return HEADINGS[label] ?? label.charAt(0).toUpperCase() + label.slice(1).replaceAll('_', ' ');
}

/** Grafana cuts a heading that does not fit, and one over numbers loses its start: "Unmute" would read "mute". */
function widthOf(heading: string, isFilterable: boolean, least = 0): number {
  const [letter, paddingAndArrow, filter] = [7.4, 40, 22];
  return Math.max(least, Math.ceil(heading.length * letter) + paddingAndArrow + (isFilterable ? filter : 0));
}

/**
 * Grafana gives every column with no width the same share, and then widens those under their minimum, which pushes the
 * last ones out of sight. So only the columns with the longest kind of text stretch.
 */
function sizeOf(label: string, labels: readonly string[]): DynamicConfigValue {
  const stretching = [SENTENCES, NAMES].find((kind) => labels.some((each) => kind.includes(each))) ?? labels;
  const width = (least?: number): number => widthOf(headingOf(label), !LINK_LABELS.includes(label), least);
  if (!stretching.includes(label)) return { id: 'custom.width', value: width(LABEL_WIDTHS[label]) };
  if (stretching === SENTENCES) return { id: 'custom.minWidth', value: width(SENTENCE_WIDTH) };
  return { id: 'custom.minWidth', value: width(stretching === NAMES ? NAME_WIDTH : LABEL_WIDTHS[label]) };
}

function rewritten(pattern: string, text: string): DynamicConfigValue {
  return {
    id: 'mappings',
    value: [{ type: MappingType.RegexToText, options: { pattern, result: { text } } }],
  };
}

export function propertiesOfFigure(heading: string, look: Look): DynamicConfigValue[] {
  return [
    ...propertiesOfLook(look),
    ...((look.thresholds ?? look.mappings) ? [COLOURED_TEXT] : []),
    { id: 'custom.width', value: widthOf(heading, false, look === AGO ? AGO_WIDTH : NUMBER_WIDTH) },
    { id: 'custom.filterable', value: false },
  ];
}

export function propertiesOfLabel(
  label: string,
  labels: readonly string[],
  links: CellLink[] | undefined,
): DynamicConfigValue[] {
  const colours = LABEL_COLOURS[label];
  const isLink = LINK_LABELS.includes(label);
  return [
    // A label such as a commit may look like a number, and must not be written as one.
    { id: 'unit', value: label === STEP_NUMBER ? 'none' : 'string' },
    ...(colours ? [{ id: 'mappings', value: colouredValues(colours) }, COLOURED_TEXT] : []),
    ...(isLink ? [rewritten('.+', 'Open')] : []),
    ...(label.endsWith('commit') ? [rewritten('^([0-9a-f]{8})[0-9a-f]{24,}$', '$1')] : []),
    sizeOf(label, labels),
    { id: 'custom.filterable', value: !isLink },
    ...(links ? [{ id: 'links', value: links }] : []),
  ];
}
