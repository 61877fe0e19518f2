import { groupBy, UnreadableError } from '../../model/index.js';
import { asObject, asObjects, asText } from '../support/json.js';
import type { SourceFile } from '../support/source-file.js';
import type { Scene } from './scenes.js';

/** An entry of `failures.json` for a clip that could not be graded. It does not name its scenario. */
export interface AnalysisError {
  clip: string;
  message?: string;
}

export type ErrorClip = Scene & AnalysisError;

export function parseAnalysisErrors(file: SourceFile): AnalysisError[] {
  const failures = asObject(file.json())?.failures;
  if (!Array.isArray(failures)) throw new UnreadableError('invalid', '"failures" is not a list');
  return asObjects(failures)
    .filter(({ category }) => category === 'analyze_error')
    .map((entry) => ({
      clip: asText(entry.file)?.replace(/\.parquet$/, '') ?? '',
      message: asText(entry.error),
    }));
}

/** Hands each entry out once. Taken in the order of scenario, then clip, they line up with their clips. */
export class ErrorPool {
  private readonly byClip: Map<string, AnalysisError[]>;
  private left: number;

  constructor(errors: readonly AnalysisError[] = []) {
    this.byClip = groupBy(errors, ({ clip }) => clip);
    this.left = errors.length;
  }

  get size(): number {
    return this.left;
  }

  covers(scenes: readonly Scene[]): boolean {
    return scenes.every(({ clip }) => this.byClip.get(clip)?.length);
  }

  take(scenes: readonly Scene[]): ErrorClip[] {
    return scenes.map((scene) => {
      const error = this.byClip.get(scene.clip)?.shift();
      if (error) this.left--;
      return { ...scene, message: error?.message };
    });
  }
}
