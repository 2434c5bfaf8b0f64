import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { answerOf, Dropped } from './answer';
import { anthropicMessages } from './formats/anthropic-messages';
import { chatCompletions } from './formats/chat-completions';
import type { WireFormat } from './formats/format';
import { generateContent } from './formats/generate-content';
import { responses } from './formats/responses';
import { type ModelRequest, modelRequest } from './request';
import { type Match, matches, say, Script, type Step } from './script';

const FORMATS = [chatCompletions, anthropicMessages, responses, generateContent];

/** A model on loopback that says what it is told to, for the tests and the demo. */
export class ScriptedModel {
  /** Every request so far, oldest first. */
  readonly requests: ModelRequest[] = [];
  private readonly scripts: Script[] = [];
  private readonly server = createServer((request, response) => {
    const path = request.url?.split('?')[0] ?? '';
    const format = FORMATS.find(({ route }) => path.endsWith(route));
    if (!format) return refuse(response, 404, { error: { message: 'No such route.' } });
    this.answer(format, request, response).catch((error) =>
      refuse(response, 400, format.errorBody(`The script failed: ${error}`)),
    );
  });

  static async start(): Promise<ScriptedModel> {
    const model = new ScriptedModel();
    await once(model.server.listen(0, '127.0.0.1'), 'listening');
    return model;
  }

  get url(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  /**
   * Gives each matching conversation these steps, one for each request. The newest script that matches
   * and has a step left answers. Where none does, the model says "Done."
   */
  when(match: Match, ...steps: Step[]): this {
    this.scripts.unshift(new Script(match, steps));
    return this;
  }

  requestsFor(match: Match): ModelRequest[] {
    return this.requests.filter((request) => matches(match, request));
  }

  /** Forgets every script and request. */
  reset(): void {
    this.scripts.length = 0;
    this.requests.length = 0;
  }

  async close(): Promise<void> {
    const closed = once(this.server.close(), 'close');
    this.server.closeAllConnections();
    await closed;
  }

  private nextStep(request: ModelRequest): Step {
    for (const script of this.scripts) {
      const step = matches(script.match, request) && script.next(request.conversation);
      if (step) return step;
    }
    return say('Done.');
  }

  private async answer(format: WireFormat, incoming: IncomingMessage, response: ServerResponse) {
    const { headers, url: path = '' } = incoming;
    const body = (await json(incoming)) as ModelRequest['body'];
    const request = modelRequest(format.read(headers, body, path), { path, headers, body });
    this.requests.push(request);
    response.once('close', () => {
      if (request.state === 'streaming') request.state = response.writableEnded ? 'answered' : 'aborted';
    });

    const step = this.nextStep(request);
    const reply = typeof step === 'function' ? await step(request) : step;
    if (reply.error) {
      const { status, message, retryAfterSeconds } = reply.error;
      if (retryAfterSeconds !== undefined) response.setHeader('retry-after', retryAfterSeconds);
      return refuse(response, status, format.errorBody(message));
    }
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    const answer = answerOf(reply, request);
    try {
      for await (const { event, data } of format.stream(answer)) {
        if (request.state === 'aborted') return;
        const text = typeof data === 'string' ? data : JSON.stringify(data);
        response.write(`${event ? `event: ${event}\n` : ''}data: ${text}\n\n`);
      }
    } catch (error) {
      if (!(error instanceof Dropped)) throw error;
      if (request.state === 'streaming') request.state = 'dropped';
      return void response.destroy();
    }
    request.tokens = answer.tokens.input + answer.tokens.output;
    response.end();
  }
}

function refuse(response: ServerResponse, status: number, body: object): void {
  if (!response.headersSent) response.writeHead(status, { 'content-type': 'application/json' });
  response.end(JSON.stringify(body));
}
