import type { QueuedFile } from './file-queue.js';
import type { FileReading } from './file-reader.js';

/** Sizes in bytes of files. A batch is one message each way, and the window bounds the memory that waits. */
const BATCH = { bytes: 1024 * 1024, files: 8 };
const WINDOW = { bytes: 8 * BATCH.bytes, files: 16 * BATCH.files };

export interface Fetched<Report> {
  reading: FileReading<Report> | undefined;
  /** The queue's, when the reading was asked for. */
  version: number;
}

export interface ReadAheadSource<Report> {
  bytesOf(file: QueuedFile): number;
  isWanted(file: QueuedFile): boolean;
  /** Never rejects. */
  fetch(files: readonly QueuedFile[]): Promise<Fetched<Report>[]>;
}

/** Keeps the reader busy with the next files of a list, while the earlier ones are stored. */
export class ReadAhead<Report> {
  private readonly asked = new Map<QueuedFile, Promise<Fetched<Report> | undefined>>();
  private bytes = 0;
  private next = 0;

  constructor(
    private readonly files: readonly QueuedFile[],
    private readonly source: ReadAheadSource<Report>,
  ) {}

  /** `heldBytes` is the size of the files that were read and are not yet stored. */
  fill(heldBytes: number): void {
    const { files, source, asked } = this;
    const hasRoom = (): boolean =>
      this.bytes + heldBytes + BATCH.bytes <= WINDOW.bytes && asked.size + BATCH.files <= WINDOW.files;
    while (this.next < files.length && hasRoom()) {
      const batch: QueuedFile[] = [];
      for (let bytes = 0; this.next < files.length && batch.length < BATCH.files; this.next++) {
        const file = files[this.next] as QueuedFile;
        if (!source.isWanted(file)) continue;
        bytes += source.bytesOf(file);
        if (bytes > BATCH.bytes && batch.length > 0) break;
        batch.push(file);
      }
      if (batch.length === 0) return;
      const fetched = source.fetch(batch);
      for (const [index, file] of batch.entries()) {
        asked.set(
          file,
          fetched.then((all) => all[index]),
        );
        this.bytes += source.bytesOf(file);
      }
    }
  }

  /** What was read of a file, if it was asked for. Call it for each file of the list in turn, wanted or not. */
  take(file: QueuedFile): Promise<Fetched<Report> | undefined> | undefined {
    const fetched = this.asked.get(file);
    if (this.asked.delete(file)) this.bytes -= this.source.bytesOf(file);
    else if (this.files[this.next] === file) this.next++;
    return fetched;
  }
}
