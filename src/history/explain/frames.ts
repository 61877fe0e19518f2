import { fileNameOf } from './mask.js';

/** A line of a stack trace, without what moves: the line number and the checkout's path. */
export interface Frame {
  file: string;
  /** Absent for an anonymous function, and where the runner does not say. */
  name?: string;
  isLibrary: boolean;
}

const FRAME_SHAPES = [
  // Java, Kotlin, Groovy
  /^at (?:[\w.@-]*\/){0,2}(?<name>[^(/\\]+)\((?<file>[\w$-]+\.\w+|Native Method|Unknown Source|<generated>)(?::\d+)?\)/,
  // .NET
  /^at (?<name>[^\s(]+)\([^)]*\)(?: in (?<file>.+):line \d+)?$/,
  // V8
  /^at (?:async )?(?<name>[^(]+) \((?<file>.+)\)(?: \{)?$/,
  /^at (?:async )?(?<file>.+:\d+:\d+|<anonymous>)$/,
  // Vitest
  /^❯ (?:(?<name>\S+) )?(?<file>.+:\d+)$/,
  // Python, and pytest
  /^File "(?<file>[^"]+)", line \d+(?:, in (?<name>.+))?$/,
  /^(?<file>\S+\.py):\d+:(?: (?!in )[\w.]+)?(?: in (?<name>\S+))?$/,
  // Ruby
  /^(?:# |from )?(?<file>\S+\.rb):\d+:in [`'](?<name>[^']+)'$/,
  // PHPUnit, GoogleTest
  /^(?<file>[^\s:]+\.(?:php|cc|cpp|c|h|go)):\d+(?: \+0x\w+)?$/,
];
const LIBRARY_FILE =
  /node_modules|^node:|^internal\/|^<|^native$|^index \d|(?:site|dist)-packages|[\\/]lib[\\/]python\d|[\\/]Python\d*[\\/]Lib[\\/]|[\\/](?:vendor|gems|rustc|__cypress)[\\/]/;
const LIBRARY_NAME =
  /^(?:javax?|jakarta|jdk|sun|kotlinx?|scala|groovy|junit|okhttp3|reactor|System|Microsoft|NUnit|Xunit|FluentAssertions|org\.(?:junit|opentest4j|testng|hamcrest|assertj|mockito|apache|gradle|springframework|hibernate|openqa|spockframework|codehaus|awaitility|postgresql)|com\.(?:sun|google|fasterxml|microsoft|codeborne)|io\.(?:restassured|netty|kotest|cucumber))\./;
const ANONYMOUS = /<anonymous>|<module>|<lambda>|^(?:Object|Context)\.(?:to[A-Z]\w+|eval)$|^block /;
/** Names that many folders of one project have. */
const COMMON_FILE = /^(?:index|__init__)\./;

/** Takes a line with no indentation. */
export function frameOf(line: string): Frame | undefined {
  for (const shape of FRAME_SHAPES) {
    const groups = shape.exec(line)?.groups;
    if (!groups) continue;
    const { name = '', file = '' } = groups;
    const path = file.replace(/(?::\d+){1,2}$/, '').replace(/\?.*/, '');
    const base = fileNameOf(path);
    return {
      file: COMMON_FILE.test(base) ? path.split(/[\\/]/).slice(-2).join('/') : base,
      // The compiler numbers lambdas in the order in which it meets them.
      name: name === '' || ANONYMOUS.test(name) ? undefined : name.replace(/lambda\$|\$\d+/g, ''),
      isLibrary: LIBRARY_FILE.test(path) || LIBRARY_NAME.test(name),
    };
  }
  return undefined;
}
