/** Synthetic Robot Framework output, after its result.xsd. Times are seconds after `ROBOT_START`. */
export const ROBOT_START = Date.parse('2026-11-02T02:00:00Z');

const escaped = (text) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('"', '&quot;');
const stamp = (seconds) => new Date(ROBOT_START + seconds * 1000).toISOString().slice(0, -1);

export function element(name, attributes, ...children) {
  const pairs = Object.entries(attributes).filter(([, value]) => value !== undefined);
  const written = pairs.map(([key, value]) => ` ${key}="${escaped(String(value))}"`).join('');
  return `<${name}${written}>${children.flat().join('\n')}</${name}>`;
}

export function status({ status = 'PASS', at = 0, took = 1, message = '' } = {}) {
  return element('status', { status, start: `${stamp(at)}000`, elapsed: took.toFixed(6) }, escaped(message));
}

export const logged = (text, attributes) => element('msg', { level: 'INFO', ...attributes }, escaped(text));
const each = (name, values) => values.map((value) => element(name, {}, escaped(value)));

export function keyword(name, { args = [], body = [], type, template, ...result } = {}) {
  return element('kw', { name, type, source_name: template }, body, each('arg', args), status(result));
}

export function robotTest(name, body = [], { tags = [], ...result } = {}) {
  return element('test', { name, line: 3 }, body, each('tag', tags), status(result));
}

export function robotSuite(name, body, result = { took: 10 }) {
  return element('suite', { name, source: `/ci/${name.toLowerCase()}.robot` }, body, status(result));
}

export function robotOutput(suite, { generator = 'Robot 7.1 (Python 3.12.3 on linux)', failed = 0 } = {}) {
  const statistics = `<statistics><total><stat fail="${failed}">All Tests</stat></total><suite/></statistics>`;
  const root = element('robot', { generator, generated: stamp(0) }, suite, statistics, '<errors/>');
  return `<?xml version="1.0" encoding="UTF-8"?>\n${root}\n`;
}

/** The same output as versions 4 to 6 write it: other times, and a keyword's failure only in its log. */
export function asLegacy(output) {
  const legacy = (ms) => new Date(ms).toISOString().slice(0, -1).replaceAll('-', '').replace('T', ' ');
  return output
    .replace(/start="(.{23})000" elapsed="(.*?)"/g, (_, start, seconds) => {
      const from = Date.parse(`${start}Z`);
      return `starttime="${legacy(from)}" endtime="${legacy(from + seconds * 1000)}"`;
    })
    .replace(/(<status [^>]*>)[^<]*(<\/status><\/kw>)/g, '$1$2')
    .replaceAll('source_name=', 'sourcename=');
}
