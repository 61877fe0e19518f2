import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { METRICS } from '../../src/metrics/index.js';
import { PROJECT } from '../support/files.js';

function readAll(folder, suffix) {
  return readdirSync(join(PROJECT, folder))
    .filter((name) => name.endsWith(suffix))
    .map((name) => parse(readFileSync(join(PROJECT, folder, name), 'utf8'), { merge: true }));
}

const GROUPS = readAll('config/prometheus', '.rules.yml').flatMap(({ groups }) => groups);
const RULES = GROUPS.flatMap(({ rules }) => rules);
const ALERTS = RULES.filter(({ alert }) => alert);
const RECORDED = RULES.flatMap(({ record }) => record ?? []);
const CASES = readAll('config/prometheus/tests', '.test.yml').flatMap(({ tests }) => tests);
const COMMON_LABELS = ['suite', 'format', 'ref_kind', 'job', 'instance'];

const textOf = ({ expr, annotations = {} }) => [expr, ...Object.values(annotations)].join('\n');
const captures = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);
const labelsOf = (name) => METRICS.get(name)?.labels ?? [];

describe('the alert rules', () => {
  it('use only metrics of the catalogue, with their own labels and values', () => {
    const selectors = RULES.flatMap((rule) => [...textOf(rule).matchAll(/\b(testrun_\w+)(?:\{([^}]*)\})?/g)]);
    expect(selectors.length).toBeGreaterThan(100);
    for (const [selector, name, matchers = ''] of selectors) {
      expect(METRICS.has(name), selector).toBe(true);
      for (const [, label, text] of matchers.replace(/%(\[1\])?s/, '').matchAll(/(\w+)[=!~]+"([^"]*)"/g)) {
        if (COMMON_LABELS.includes(label)) continue;
        const declared = labelsOf(name).find((candidate) => candidate.name === label);
        expect(declared, selector).toBeDefined();
        if (declared.values)
          expect(declared.values, selector).toEqual(expect.arrayContaining(text.split('|')));
      }
    }
  });

  it('group, join and print only labels that their metrics have', () => {
    const metricsOf = (rule) =>
      captures(textOf(rule), /\b(testrun[_:][\w:]+)/g).flatMap((name) =>
        RECORDED.includes(name) ? metricsOf(RULES.find(({ record }) => record === name)) : name,
      );
    for (const rule of RULES) {
      const declared = metricsOf(rule).flatMap((metric) => labelsOf(metric).map(({ name }) => name));
      const used = [
        ...captures(textOf(rule), /\b(?:by|without|on|ignoring) \(([^)]+)\)/g).flatMap((list) =>
          list.split(', '),
        ),
        ...captures(textOf(rule), /(?:\$labels|\.Labels|\$span)\.(\w+)/g),
      ];
      const known = [...COMMON_LABELS, ...declared, 'grafana', 'runbook'];
      expect(known, rule.alert ?? rule.record).toEqual(expect.arrayContaining(used));
    }
  });

  it('come in groups that Mimir takes: at most 20 rules, under a name of their own', () => {
    expect(GROUPS.filter(({ rules }) => rules.length > 20).map(({ name }) => name)).toEqual([]);
    expect(new Set(GROUPS.map(({ name }) => name)).size).toBe(GROUPS.length);
  });

  it('use every recorded series, and none that is not recorded', () => {
    const used = RULES.flatMap((rule) => captures(textOf(rule), /\b(testrun:[\w:]+)/g));
    const forUsers = GROUPS.find(({ name }) => name === 'testrun-windows').rules.map(({ record }) => record);
    expect([...new Set([...used, ...forUsers])].sort()).toEqual(RECORDED.toSorted());
  });

  it('keep figures out of labels, and link to a dashboard', () => {
    for (const { labels, annotations } of ALERTS) {
      // An empty value takes a label off.
      const added = Object.fromEntries(Object.entries(labels).filter(([, value]) => value !== ''));
      expect(added).toEqual({ severity: expect.stringMatching(/^(critical|warning|info)$/) });
      expect(annotations.summary).not.toContain('{{');
      expect(annotations.dashboard_url).toMatch(
        /\/d\/testrun-(overview|cache|tests|safety|agents|exporter)\b/,
      );
    }
  });

  it('about a suite say what is wrong and since which run and commit, and link to its span, dashboard and page', () => {
    const aboutSuites = GROUPS.filter(({ name }) => !name.startsWith('testrun-exporter'))
      .flatMap(({ rules }) => rules)
      .filter(({ alert }) => alert);
    expect(aboutSuites.length).toBeGreaterThan(25);
    for (const { alert, annotations } of aboutSuites) {
      // An overdue suite has no first bad run, so its alert names the last run that it had.
      const start = alert === 'TestrunRunsOverdue' ? ['commit'] : ['first_run', 'first_commit'];
      for (const label of start) expect(annotations.description, alert).toContain(`.Labels.${label}`);
      expect(annotations, alert).toMatchObject({
        description: expect.stringContaining('$labels.suite'),
        trace_id: expect.stringContaining('trace_id'),
        trace_url: expect.stringContaining('testrun_trace_link_info'),
        dashboard_url: expect.stringContaining('var-suite={{ $labels.suite | urlquery }}'),
        page_url: expect.stringMatching(/testrun_exporter_url_info.*\/(suites|tests)\//s),
      });
    }
  });

  it('each have a case that fires and one that stays quiet', () => {
    for (const { alert, labels } of ALERTS) {
      const checks = CASES.flatMap((test) => test.alert_rule_test ?? []).filter(
        ({ alertname }) => alertname === alert,
      );
      const severities = checks.flatMap((check) =>
        check.exp_alerts.map((fired) => fired.exp_labels.severity),
      );
      expect(severities, alert).toContain(labels.severity);
      expect(
        checks.map((check) => check.exp_alerts.length),
        alert,
      ).toContain(0);
    }
  });

  it('each link to a section of the runbook, which has no others', () => {
    const sections = captures(readFileSync(join(PROJECT, 'docs/alerts.md'), 'utf8'), /^### (Testrun\w+)$/gm);
    expect(sections.sort()).toEqual([...new Set(ALERTS.map(({ alert }) => alert))].sort());
    for (const { alert, annotations } of ALERTS)
      expect(annotations.runbook_url).toMatch(new RegExp(`#${alert.toLowerCase()}$`));
  });
});
