import { randomInt } from 'node:crypto';
import { createServer } from 'node:net';

/**
 * The first of `count` loopback ports in a row that are free now. They lie below the range that systems hand
 * to outgoing connections.
 */
export async function freePort(taken: ReadonlySet<number>, count = 1): Promise<number> {
  for (let tries = 0; tries < 200; tries++) {
    const first = randomInt(20_000, 30_001 - count);
    const row = portRow(first, count);
    if (row.some((port) => taken.has(port))) continue;
    if ((await Promise.all(row.map(canListen))).every(Boolean)) return first;
  }
  throw new Error(`Between 20000 and 30000, no ${count} port(s) in a row are free`);
}

export function portRow(first: number, count = 1): number[] {
  return Array.from({ length: count }, (_, index) => first + index);
}

function canListen(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer().once('error', () => resolve(false));
    server.listen(port, '127.0.0.1', () => server.close(() => resolve(true)));
  });
}
