import { randomInt } from 'node:crypto';
import { createServer } from 'node:net';

/** A loopback port that is free now. It lies below the range that systems hand to outgoing connections. */
export async function freePort(taken: ReadonlySet<number>): Promise<number> {
  for (let tries = 0; tries < 200; tries++) {
    const port = randomInt(20_000, 30_000);
    if (!taken.has(port) && (await canListen(port))) return port;
  }
  throw new Error('No port between 20000 and 30000 is free');
}

function canListen(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer().once('error', () => resolve(false));
    server.listen(port, '127.0.0.1', () => server.close(() => resolve(true)));
  });
}
