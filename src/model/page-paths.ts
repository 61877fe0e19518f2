/** Addresses that spans and alerts link to, below the exporter's root. They outlast any one run. */

export function suitePagePathOf(suite: string): string {
  // The round trip through UTF-8 mends half surrogates, on which encodeURIComponent throws.
  return `suites/${encodeURIComponent(Buffer.from(suite).toString())}`;
}

export function testPagePathOf(suite: string, caseKey: string): string {
  return `${suitePagePathOf(suite)}/tests/${caseKey}`;
}
