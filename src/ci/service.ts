import { type Ci, isHttpUrl } from '../model/index.js';

/** What a CI service says of the job that it is running. */
export interface ServiceJob extends Omit<Ci, 'onDefaultBranch'> {
  /** Shared by the jobs of one pipeline, and by no other pipeline. */
  runId?: string;
  /** From 2 for a pipeline that is run again under the same id. */
  attempt?: number;
  /** Such as `2/3`. */
  shard?: string;
  /** A pull request, a merge queue or a tag, which is off the default branch whatever it is called. */
  isOffBranch?: boolean;
  defaultBranch?: string;
}

/** A clone URL may hold a token. */
export function webUrlOf(url: string | undefined): string | undefined {
  const web = url?.replace(/^[\w.-]+@([\w.-]+):/, 'https://$1/');
  if (web === undefined || !isHttpUrl(web)) return undefined;
  const { origin, pathname } = new URL(web);
  return origin + pathname.replace(/\.git$/, '');
}

/** For services in which every pipeline numbers its builds from 1. */
export function runIdOf(pipeline: string | undefined, build: string | undefined): string | undefined {
  return pipeline && build && `${pipeline}-${build}`;
}
