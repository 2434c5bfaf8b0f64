import { randomInt } from 'node:crypto';
import { connect, createServer } from 'node:net';

const CONNECT_MS = 1000;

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

/** Whether a server takes connections on a loopback port. Many listen on only one of the two addresses. */
export async function answers(port: number): Promise<boolean> {
  return (await Promise.all(['127.0.0.1', '::1'].map((host) => answersAt(host, port)))).includes(true);
}

function answersAt(host: string, port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect({ host, port, timeout: CONNECT_MS });
    socket.once('connect', () => resolve(true)).once('close', () => resolve(false));
    for (const event of ['connect', 'timeout', 'error']) socket.once(event, () => socket.destroy());
  });
}

function canListen(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer().once('error', () => resolve(false));
    server.listen(port, '127.0.0.1', () => server.close(() => resolve(true)));
  });
}
