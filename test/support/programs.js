import { accessSync, constants } from 'node:fs';
import { delimiter, join } from 'node:path';
import { TOOLS } from './files.js';

const apt = (name) => `apt-get install ${name}`;
const conda = (name) => `micromamba create -p .tools -c conda-forge ${name}`;

const INSTALL = {
  promtool: apt('prometheus'),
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
  const path = [join(TOOLS, 'bin'), join(TOOLS, 'kubernetes', 'bin'), ...process.env.PATH.split(delimiter)]
    .map((folder) => join(folder, name))
    .find(isExecutable);
  if (path) return path;
  throw new Error(
    `This test needs ${name}, which is not on PATH. Run .ci/install, or: ${INSTALL[name] ?? apt(name)}`,
  );
}
