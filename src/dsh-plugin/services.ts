import { ADVICE } from '../agents/dsh/advice';
import type { Context, Services } from './dsh';

/** For each service, the methods that the plugin cannot do without. */
export type Needs = { [K in keyof Services]?: (keyof Services[K] & string)[] };

/** Judges a DSH by what it offers, not by its version. Undefined where it offers everything. */
export function lackOf(context: Context, needs: Needs): string | undefined {
  const missing = Object.entries(needs).flatMap(([name, methods]: [string, string[]]) => {
    const found = context.get(name as keyof Services);
    if (!found) return [`the service "${name}"`];
    const absent = methods.filter((method) => typeof Reflect.get(found, method) !== 'function');
    return absent.map((method) => `${name}.${method}()`);
  });
  return missing.length > 0 ? ADVICE.unsupported(missing) : undefined;
}

export function service<K extends keyof Services>(context: Context, name: K): Services[K] {
  const found = context.get(name);
  if (!found) throw new Error(ADVICE.unsupported([`the service "${name}"`]));
  return found;
}
