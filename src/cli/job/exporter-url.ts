import { UsageError } from '../../config/errors.js';
import { isHttpUrl } from '../../model/index.js';

/** The exporter's address that `--to` gives, less any route and with no slash at the end. Throws `UsageError`. */
export function exporterRootOf(given: string): string {
  if (!isHttpUrl(given)) throw new UsageError('--to must be a URL that starts with http:// or https://.');
  const { origin, pathname, username, password } = new URL(given);
  if (username || password) throw new UsageError('--to must not hold credentials; set TESTRUN_PUSH_TOKEN.');
  return origin + pathname.replace(/\/+$/, '').replace(/\/api\/v1\/(runs|gate)$/, '');
}
