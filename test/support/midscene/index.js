/** Real Midscene, with a small shop and a stand-in for its model on loopback. */
import { execFile } from 'node:child_process';
import { cpSync, existsSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { TOOLS } from '../files.js';

/** Where .ci/install puts it. It is too large to be a dev dependency. */
const INSTALLED = join(TOOLS, 'midscene/node_modules');

export const MODEL = 'stand-in-vl';
const ROW_HEIGHT = 40;
/** The page's controls from top to bottom, by the words that a script describes them with. */
const CONTROLS = {
  'the password field': '<input type="password">',
  'the Sign in button': '<button>Sign in</button>',
  'the Add to cart button': '<button>Add to cart</button>',
  'the Pay button': '<button>Pay</button>',
};

/** A redesigned control looks the same, but the path to it that Midscene caches leads nowhere. */
function pageOf(redesigned) {
  const rows = Object.entries(CONTROLS).map(([name, html]) =>
    redesigned.includes(name) ? `<div><nav>${html}</nav></div>` : `<div>${html}</div>`,
  );
  const style = `body { margin: 0 } div, input, button { box-sizing: border-box; width: 200px; height: ${ROW_HEIGHT}px }`;
  return `<!doctype html><title>Shop</title><style>${style}</style>${rows.join('')}`;
}

function boxOf(description) {
  const row = Object.keys(CONTROLS).findIndex((name) => description.includes(name));
  return row < 0 ? [] : [10, row * ROW_HEIGHT + 5, 190, (row + 1) * ROW_HEIGHT - 5];
}

function planFor(asked) {
  const prompt = Object.keys(CONTROLS).find((name) => asked.includes(name));
  const locate = JSON.stringify({ locate: { prompt, bbox: boxOf(asked) } });
  return `<log>Tapping it</log><action-type>Tap</action-type><action-param-json>${locate}</action-param-json>`;
}

function answerTo([, ...conversation]) {
  const asked = JSON.stringify(conversation.map(({ content }) => content));
  if (asked.includes('<DATA_DEMAND>')) {
    const isTrue = boxOf(asked).length > 0;
    const seen = `<observation>It is ${isTrue ? '' : 'not '}on the page.</observation>`;
    return `${seen}<data-json>{"StatementIsTruthy": ${isTrue}}</data-json>`;
  }
  if (asked.includes('Find: ')) return JSON.stringify({ bbox: boxOf(asked) });
  if (!asked.includes('<user_instruction>')) return '{"isOrderSensitive": false}';
  const hasActed = conversation.some(({ role }) => role === 'assistant');
  return hasActed ? '<complete success="true">Done</complete>' : planFor(asked);
}

/** Serves the shop at `/`, and an OpenAI-style model under `/v1`. Push to `redesigned` to change the page. */
export async function startShop() {
  const shop = { redesigned: [], modelCalls: 0 };
  const server = createServer(async (request, response) => {
    if (request.method !== 'POST')
      return response.setHeader('content-type', 'text/html').end(pageOf(shop.redesigned));
    const content = answerTo(JSON.parse(await text(request)).messages);
    // Midscene leaves this question, which it asks for its cache, out of the report.
    if (!content.includes('isOrderSensitive')) shop.modelCalls++;
    response.setHeader('content-type', 'application/json').end(
      JSON.stringify({
        model: MODEL,
        choices: [{ index: 0, finish_reason: 'stop', message: { role: 'assistant', content } }],
        usage: { prompt_tokens: 1000, completion_tokens: 20, total_tokens: 1020 },
      }),
    );
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  shop.url = `http://127.0.0.1:${server.address().port}`;
  shop.stop = () => server.close().closeAllConnections();
  return shop;
}

/** Makes `home` a project that has Midscene and the scripts in `project/`. */
export function installProject(home) {
  if (!existsSync(INSTALLED)) throw new Error('This test needs @midscene/web. Run .ci/install.');
  cpSync(join(import.meta.dirname, 'project'), home, { recursive: true });
  symlinkSync(INSTALLED, join(home, 'node_modules'));
}

/** Runs Node in the project. It inherits no proxy and no key, and can connect to loopback only. */
export function runInProject(home, shop, chromium, ...args) {
  return promisify(execFile)(process.execPath, args, {
    cwd: home,
    env: {
      PATH: process.env.PATH,
      HOME: home,
      NODE_OPTIONS: `--import ${join(home, 'loopback-only.mjs')}`,
      CHROMIUM: chromium,
      SHOP_URL: shop.url,
      MIDSCENE_MODEL_BASE_URL: `${shop.url}/v1`,
      MIDSCENE_MODEL_API_KEY: 'none',
      MIDSCENE_MODEL_NAME: MODEL,
      MIDSCENE_MODEL_FAMILY: 'qwen2.5-vl',
    },
  });
}
