/** What the messages say of the feature files, to which a compiled scenario refers by ids. */
import { asArray, asCount, asObject, asObjects, asText, type JsonObject } from '../support/json.js';
import { type RawStep, type Scenario, textsOf } from './scenario.js';

interface Source {
  parents: string[];
  name: string;
  line: number | undefined;
}

interface Row {
  number: string;
  line: number | undefined;
  columns: string[];
  values: string[];
}

function lineOf(node: JsonObject): number | undefined {
  return asCount(asObject(node.location)?.line);
}

function cellsOf(row: unknown): string[] {
  return textsOf(asObjects(asObject(row)?.cells).map(({ value }) => value));
}

export class Gherkin {
  private readonly sources = new Map<unknown, Source>();
  private readonly rows = new Map<unknown, Row>();
  private readonly keywords = new Map<unknown, string | undefined>();

  add(document: JsonObject): void {
    const feature = asObject(document.feature) ?? {};
    const parents = [asText(feature.name) ?? asText(document.uri) ?? 'Feature'];
    for (const child of asObjects(feature.children)) {
      this.addChild(child, parents);
      const rule = asObject(child.rule);
      for (const inner of asObjects(rule?.children))
        this.addChild(inner, [...parents, ...textsOf([rule?.name]).filter(Boolean)]);
    }
  }

  scenarioOf(pickle: JsonObject): Scenario {
    const [sourceId, rowId] = asArray(pickle.astNodeIds);
    const [source, row] = [this.sources.get(sourceId), this.rows.get(rowId)];
    const name = asText(pickle.name) ?? 'unnamed scenario';
    const uri = asText(pickle.uri);
    return {
      uri,
      line: row?.line ?? source?.line ?? lineOf(pickle),
      titles: [...(source?.parents ?? [uri ?? 'Feature']), name],
      example: row && { ...row, label: name === source?.name ? `example ${row.number}` : undefined },
      tags: asObjects(pickle.tags).flatMap((tag) => asText(tag.name) ?? []),
    };
  }

  stepOf(step: JsonObject | undefined): Pick<RawStep, 'name' | 'table'> {
    const keyword = this.keywords.get(asArray(step?.astNodeIds)[0]) ?? '';
    return {
      name: keyword + (asText(step?.text) ?? 'step'),
      table: asArray(asObject(asObject(step?.argument)?.dataTable)?.rows).map(cellsOf),
    };
  }

  private addChild(child: JsonObject, parents: string[]): void {
    const scenario = asObject(child.scenario);
    for (const { id, keyword } of asObjects((scenario ?? asObject(child.background))?.steps))
      this.keywords.set(id, asText(keyword));
    if (!scenario) return;
    this.sources.set(scenario.id, { parents, name: asText(scenario.name) ?? '', line: lineOf(scenario) });
    for (const [table, examples] of asObjects(scenario.examples).entries()) {
      const columns = cellsOf(examples.tableHeader);
      for (const [index, row] of asObjects(examples.tableBody).entries())
        this.rows.set(row.id, {
          number: `${table + 1}.${index + 1}`,
          line: lineOf(row),
          columns,
          values: cellsOf(row),
        });
    }
  }
}
