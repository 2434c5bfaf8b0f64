import { timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { finished } from 'node:stream';
import { toCodedError } from '../platform/errors';
import { thisProcess } from '../platform/process-identity';
import { type Caller, TOWER } from '../tower/model/callers';
import { TOWER_FORMAT } from '../tower/store/migrations';
import { assertLocal, bearerToken, HttpError, readJson } from './guards';
import {
  CHALLENGE_HEADER,
  type HostRecord,
  LOOPBACK,
  PROOF_HEADER,
  proofOf,
  REPOSITORY_HEADER,
  repositoryId,
} from './record';
import { createRoutes, type Routes, type Services } from './routes';

/** How long the answers that are on their way get when the bridge closes. */
const FAREWELL_MS = 1000;

/** The HTTP side of a host. It proves who it is from the start, and serves between `open` and `refuse`. */
export class BridgeServer {
  private readonly server = createServer((request, response) => void this.answer(request, response));
  private readonly routes: Routes;
  private readonly opened: Promise<void>;
  private readonly repositoryId: string;
  private isRefusing = false;
  private url = '';
  open = (): void => undefined;

  constructor(
    private readonly services: Services,
    private readonly token: string,
  ) {
    this.repositoryId = repositoryId(services.tower.repository.stateDir);
    this.routes = createRoutes(services);
    this.opened = new Promise((resolve) => (this.open = resolve));
  }

  get record(): HostRecord {
    const { pid, started } = thisProcess();
    return {
      url: this.url,
      token: this.token,
      pid,
      stateVersion: TOWER_FORMAT.version,
      started,
      stateDir: this.services.tower.repository.stateDir,
      repositoryId: this.repositoryId,
    };
  }

  async listen(port: number): Promise<void> {
    await once(this.server.listen(port, LOOPBACK), 'listening');
    this.url = `http://${LOOPBACK}:${(this.server.address() as AddressInfo).port}`;
  }

  /** Takes no more work, but keeps the port, so that no successor starts while the agents are stopping. */
  refuse(): void {
    this.isRefusing = true;
    this.open();
  }

  async close(): Promise<void> {
    this.refuse();
    const deadline = setTimeout(() => this.server.closeAllConnections(), FAREWELL_MS);
    await new Promise((resolve) => this.server.close(resolve));
    clearTimeout(deadline);
  }

  private get isInPlace(): boolean {
    return this.services.tower.gitFolder.place === 'here';
  }

  private async answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    try {
      assertLocal(request);
      const challenge = request.headers[CHALLENGE_HEADER];
      if (typeof challenge === 'string') {
        response.setHeader(PROOF_HEADER, proofOf(this.record, challenge));
        response.setHeader(REPOSITORY_HEADER, this.isInPlace ? this.repositoryId : 'none');
      }
      const caller = await this.identify(request);
      const handle = this.routes.find(request.method ?? '', request.url ?? '', caller);
      const body = request.method === 'POST' ? await readJson(request) : undefined;
      await this.opened;
      if (this.isRefusing || !this.isInPlace) {
        throw new HttpError(503, 'spawn-unavailable', 'The host is closing, and ran nothing. Try again.');
      }

      const departure = new AbortController();
      response.once('close', () => {
        if (!response.writableEnded) departure.abort();
      });
      const reply = await handle({ caller, body, request, response, callerLeft: departure.signal });
      if (reply) sendJson(request, response, 200, reply);
    } catch (error) {
      const { status, headers } = error instanceof HttpError ? error : { status: 500, headers: {} };
      if (response.headersSent) response.destroy();
      else sendJson(request, response, status, { ok: false, error: toCodedError(error) }, headers);
    }
  }

  private async identify(request: IncomingMessage): Promise<Caller> {
    const unknown = (reason: string): HttpError =>
      new HttpError(401, 'not-authorized', reason, { 'www-authenticate': 'Bearer' });
    const token = bearerToken(request);
    if (token === undefined) throw unknown('Send Authorization: Bearer, with the token in bridge.json.');
    if (isSameSecret(token, this.token)) return TOWER;
    const agent = await this.services.tower.callerWithToken(token).catch((error: unknown) => {
      throw unknown(
        `The token cannot be checked (${toCodedError(error).code}). The tower must repair its state.`,
      );
    });
    if (!agent) throw unknown('The token is unknown, or its agent has retired. Ask the tower for a new one.');
    return agent;
  }
}

function isSameSecret(given: string, secret: string): boolean {
  const [left, right] = [Buffer.from(given), Buffer.from(secret)];
  return left.length === right.length && timingSafeEqual(left, right);
}

function sendJson(
  request: IncomingMessage,
  response: ServerResponse,
  status: number,
  body: object,
  headers: Record<string, string> = {},
): void {
  const text = JSON.stringify(body);
  response.writeHead(status, {
    ...headers,
    'content-type': 'application/json',
    'content-length': Buffer.byteLength(text),
    'cache-control': 'no-store',
  });
  response.write(text);
  // Hanging up on a client that is still sending would cost it the answer.
  finished(request.resume(), () => response.end());
}
