/** Addresses that spans and alerts link to, below the exporter's root. They outlast any one run. */

export function suitePagePathOf(suite: string): string {
  // encodeURIComponent throws on half a surrogate pair.
  return `suites/${encodeURIComponent(suite.toWellFormed())}`;
}

export function testPagePathOf(suite: string, caseKey: string): string {
  return `${suitePagePathOf(suite)}/tests/${caseKey}`;
}
