import { SCRIPT_FILE } from '../support/names.js';
import { attributeOf, childrenNamed, type XmlElement } from '../support/xml.js';

/** The writers whose habits change how a file is read. */
export type Writer = 'playwright' | 'vitest' | 'jest' | 'mocha' | 'pytest' | 'googletest' | 'ctest' | 'other';

/** No writer signs its files, so each is told by its default names or by attributes that only it writes. */
export function writerOf(root: XmlElement): Writer {
  const name = attributeOf(root, 'name');
  const suite = root.name === 'testsuite' ? root : childrenNamed(root, 'testsuite')[0];
  const suiteName = attributeOf(suite, 'name') ?? '';
  const first = suite && childrenNamed(suite, 'testcase')[0];
  const hasPlaywrightRoot = ['id', 'name', 'skipped'].every((attribute) => attribute in root.attributes);
  if (root !== suite && hasPlaywrightRoot && (!suite || SCRIPT_FILE.test(suiteName))) return 'playwright';
  if (name === 'vitest tests') return 'vitest';
  if (name === 'jest tests') return 'jest';
  if (root !== suite && (name === 'Mocha Tests' || suiteName === 'Root Suite')) return 'mocha';
  if (suiteName === 'pytest' || name === 'pytest tests') return 'pytest';
  if (name === 'AllTests' || (first && 'status' in first.attributes && 'result' in first.attributes)) {
    return 'googletest';
  }
  return root === suite && 'disabled' in root.attributes && first?.attributes.status ? 'ctest' : 'other';
}

/** The zone of a timestamp that has none. Writers that always mean UTC are not moved by the setting. */
export function zoneOf(writer: Writer, configured: string | undefined): string {
  if (writer === 'jest' || writer === 'mocha') return 'utc';
  return configured ?? (['pytest', 'googletest', 'ctest'].includes(writer) ? 'system' : 'utc');
}

/** Whether the root holds a whole run. Surefire and Gradle write a file a class, and Cypress a file a spec. */
export function holdsWholeRun(root: XmlElement, writer: Writer): boolean {
  if (root.name === 'testsuite') return writer !== 'other' || attributeOf(root, 'name') === 'Mocha Tests';
  return !/cypress|\.cy\./.test(attributeOf(childrenNamed(root, 'testsuite')[0], 'file') ?? '');
}
