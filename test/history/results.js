export const step = (name, outcome = 'passed', fields = {}) => ({ name, outcome, ...fields });
export const passing = (count) => Array.from({ length: count }, (_, at) => step(`Look at page ${at}`));

export function result(outcome, fields = {}) {
  const name = fields.name ?? 'a test';
  return { key: 'key', id: name, name, outcome, flaky: false, ...fields };
}
