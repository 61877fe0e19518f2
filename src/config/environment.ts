import { UsageError } from './errors.js';

/** Environment variables, where an empty one is unset. Errors name the variable and never show its value. */
export class Environment {
  constructor(private readonly variables: NodeJS.ProcessEnv) {}

  /** The value of the first of these that is set. */
  get(...names: string[]): string | undefined {
    return this.find(...names)?.value;
  }

  find(...names: string[]): { name: string; value: string } | undefined {
    return names
      .map((name) => ({ name, value: this.variables[name]?.trim() ?? '' }))
      .find(({ value }) => value !== '');
  }

  entries(): [name: string, value: string][] {
    return Object.keys(this.variables).flatMap((name): [string, string][] => {
      const value = this.get(name);
      return value === undefined ? [] : [[name, value]];
    });
  }

  choice<const Value extends string>(values: readonly Value[], ...names: string[]): Value | undefined {
    const found = this.find(...names);
    const value = values.find((each) => each === found?.value.toLowerCase());
    if (found && value === undefined)
      throw new UsageError(`${found.name} must be one of: ${values.join(', ')}.`);
    return value;
  }

  count(...names: string[]): number | undefined {
    const found = this.find(...names);
    if (found && !/^\d{1,9}$/.test(found.value))
      throw new UsageError(`${found.name} must be a whole number.`);
    return found && Number(found.value);
  }

  /** `key=value,key=value`, percent-encoded. */
  pairs(...names: string[]): Record<string, string> | undefined {
    const found = this.find(...names);
    if (!found) return undefined;
    const pairs = found.value.split(',').filter((pair) => pair.trim() !== '');
    return Object.fromEntries(
      pairs.map((pair) => {
        const at = pair.indexOf('=');
        if (at < 1) throw new UsageError(`${found.name} must be a list such as key=value,key=value.`);
        return [decode(pair.slice(0, at)), decode(pair.slice(at + 1))];
      }),
    );
  }

  /** Fills `${NAME}` in a value from the config file, so that the file need hold no secret. */
  expand(value: string, where: string): string {
    return value.replace(/\$\{(\w+)\}/g, (_, name: string) => {
      const found = this.get(name);
      if (found === undefined) throw new UsageError(`${where} refers to \${${name}}, which is not set.`);
      return found;
    });
  }
}

function decode(text: string): string {
  try {
    return decodeURIComponent(text.trim());
  } catch {
    return text.trim();
  }
}
