/** One of the entry points in scripts/build.js. A thread or a process can only run the built file, also in tests. */
export function builtFile(name: string): URL {
  return new URL(`../../dist/${name}.js`, import.meta.url);
}
