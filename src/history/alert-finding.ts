/** The worst first. */
export const SEVERITIES = ['critical', 'warning', 'info'] as const;
export type Severity = (typeof SEVERITIES)[number];

export interface AlertFinding {
  /** The name of its alert in config/prometheus. */
  alert: string;
  severity: Severity;
  message: string;
  scenario?: string;
  /** Where to start looking. */
  testKey?: string;
  runKey?: string;
}
