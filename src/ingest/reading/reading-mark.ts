import { closeSync, constants, ftruncateSync, openSync, readFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';

export interface Mark {
  path: string;
  signature: string;
  /** How often in a row the process had already ended on it. */
  deaths: number;
}

/** A file in the state folder that names the result file being read. */
export class ReadingMark {
  private readonly path: string;
  private descriptor: number | undefined;

  constructor(directory: string) {
    this.path = join(directory, 'reading');
  }

  read(): Mark | undefined {
    try {
      return JSON.parse(readFileSync(this.path, 'utf8').split('\n', 1)[0] ?? '') as Mark;
    } catch {
      return undefined;
    }
  }

  write(mark: Mark | undefined): void {
    try {
      this.descriptor ??= openSync(this.path, constants.O_RDWR | constants.O_CREAT);
      if (mark) writeSync(this.descriptor, `${JSON.stringify(mark)}\n`, 0);
      else ftruncateSync(this.descriptor);
    } catch {
      // A full disk is reported when results cannot be stored.
    }
  }

  close(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    this.descriptor = undefined;
  }
}
