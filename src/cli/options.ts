/** Options that several commands share. */
export const CONFIG_OPTION = ['-c, --config <file>', 'the YAML config file [env: TESTRUN_CONFIG]'] as const;
export const HOST_OPTION = [
  '--host <host>',
  'the address to listen on (default: 127.0.0.1) [env: TESTRUN_HOST]',
] as const;
export const PORT_OPTION = [
  '--port <port>',
  'the port to listen on (default: 9464) [env: TESTRUN_PORT]',
] as const;
export const STATE_OPTION = [
  '--state-dir <dir>',
  'where the ledger is kept (default: .testrun-exporter) [env: TESTRUN_STATE_DIR]',
] as const;
export const FOLD_OPTION = [
  '--fold-repeats',
  'JUnit: take a case that repeats the name of one that did not pass for its retry',
] as const;
