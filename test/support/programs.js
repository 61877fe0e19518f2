import { accessSync, constants } from 'node:fs';
import { delimiter, join } from 'node:path';
import { PROJECT } from './files.js';

/** Where .ci/install puts what comes from conda-forge. */
const TOOLS = join(process.env.TESTRUN_TOOLS ?? join(PROJECT, '.tools'), 'bin');

const apt = (name) => `apt-get install ${name}`;
const conda = (name) => `micromamba create -p .tools -c conda-forge ${name}`;

const INSTALL = {
  prometheus: apt('prometheus'),
  promtool: apt('prometheus'),
  'prometheus-alertmanager': apt('prometheus-alertmanager'),
  'victoria-metrics': apt('victoria-metrics'),
  chromium: apt('chromium'),
  tmux: apt('tmux'),
  'systemd-analyze': apt('systemd'),
  'jaeger-all-in-one': conda('jaeger-all-in-one'),
  'otel-tui': conda('otel-tui'),
  'docker-compose': conda('docker-compose'),
  helm: conda('kubernetes-helm'),
  etcd: conda('etcd'),
  'kube-apiserver': conda('kubernetes-server'),
  actionlint: conda('actionlint'),
};

function isExecutable(path) {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** The path of a real program. A missing one fails the test, with advice: a skip would hide that it is untested. */
export function program(name) {
  const path = [TOOLS, join(TOOLS, '..', 'kubernetes', 'bin'), ...process.env.PATH.split(delimiter)]
    .map((folder) => join(folder, name))
    .find(isExecutable);
  if (path) return path;
  throw new Error(
    `This test needs ${name}, which is not on PATH. Run .ci/install, or: ${INSTALL[name] ?? apt(name)}`,
  );
}
