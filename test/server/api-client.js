import Ajv from 'ajv/dist/2020.js';
import { expect } from 'vitest';
import { HOUR, manualClock, startService } from '../support/service.js';
import { iso, T0 } from '../support/testpilot.js';

export const TRACE_LINK = 'http://jaeger.example/trace/{trace_id}?uiFind={span_id}';

/** A `testrun` document of the run that started this many hours after T0. */
export function runAt(hour, tests, fields = {}) {
  return {
    testrun: 1,
    id: `build-${hour}`,
    startTime: iso(T0 + hour * HOUR),
    durationMs: 60_000,
    tests,
    ...fields,
  };
}

/** It is the same for every service, and slow to build and to compile. */
let description;

async function readDescription(url) {
  const response = await fetch(`${url}/api/v1/openapi.json`);
  expect(response.status).toBe(200);
  const openApi = await response.json();
  return { openApi, ajv: new Ajv({ strict: false }).addSchema(openApi, 'api') };
}

/** The service with a trace link, and ways to read its routes. Every API answer is checked against OpenAPI. */
export async function startReading({ config, ...options } = {}) {
  const service = await startService({
    clock: manualClock(T0 + 100 * HOUR),
    config: { traces: { link: TRACE_LINK }, ...config },
    ...options,
  });
  const get = (path, init) => fetch(service.url + path, init);
  const { openApi, ajv } = (description ??= await readDescription(service.url));

  async function call(path, init) {
    const response = await get(`/api/v1/${path}`, init);
    const route = `/api/v1/${path.replace(/\?.*/, '').replace(/(?<=\/)[^/]+/, '{key}')}`;
    const method = init?.method?.toLowerCase() ?? 'get';
    const { schema } = openApi.paths[route][method].responses[response.status].content['application/json'];
    const body = await response.json();
    const validate = ajv.getSchema(`api${schema.$ref}`);
    expect(validate(body), ajv.errorsText(validate.errors)).toBe(true);
    return { status: response.status, body };
  }

  async function api(path) {
    const { status, body } = await call(path);
    expect(status, body.error).toBe(200);
    return body;
  }

  async function page(path) {
    const response = await get(path);
    expect(response.status).toBe(200);
    return response.text();
  }

  return {
    ...service,
    ...{ get, openApi, call, api, page },
    /** What a page says, without its markup. */
    text: async (path) =>
      (await page(path)).replace(/<style>.*?<\/style>|<[^>]*>/gs, ' ').replace(/\s+/g, ' '),
    /** The newest run, and the first page of its tests. */
    async newest() {
      const [run] = (await api('runs')).runs;
      return { run, tests: (await api(`runs/${run.key}/tests`)).tests };
    },
  };
}
