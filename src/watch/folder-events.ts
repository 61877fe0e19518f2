import { sep } from 'node:path';
import { FSWatcher } from 'chokidar';
import type { EntryListener, FolderWatch } from './active-watches.js';

/**
 * chokidar on one folder, for its raw events alone. `FolderIndex` knows the entries already, and `ignored` does not
 * stop chokidar from listing them or from queueing work for each event: a second of CPU for 20,000 files, either way.
 */
class EventsOnlyWatcher extends FSWatcher {
  constructor(private readonly folder: string) {
    super({ depth: 0, followSymlinks: false, atomic: false, ignored: (path) => path !== folder });
  }

  override createScanStream(): undefined {
    return undefined;
  }

  override isUnwatched(path: string): boolean {
    return path !== this.folder;
  }
}

/** Each folder has a watcher of its own, since `unwatch` takes subfolders with it and remembers the path for good. */
export function watchFolder(path: string, listener: EntryListener): FolderWatch {
  const folder = path.replaceAll(sep, '/');
  const watcher = new EventsOnlyWatcher(folder).add(folder);
  return watcher.on('raw', (_event, name, details) => {
    // Where CHOKIDAR_USEPOLLING is set, an event names only the folder.
    if (name === folder) listener(null);
    // While the folder is missing, chokidar watches the one above it.
    else if ((details as { watchedPath?: string }).watchedPath === folder) listener(name);
  });
}
