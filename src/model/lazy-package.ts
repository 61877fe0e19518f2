import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);

/** A package that is loaded at its first use. Each takes tens of milliseconds, and most starts use few of them. */
// eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- the caller knows the package
export function lazyPackage<Exports>(name: string): () => Exports {
  let loaded: Exports | undefined;
  return () => (loaded ??= require(name) as Exports);
}
