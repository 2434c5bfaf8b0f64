import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import type { Reply } from '../../scripts/scripted-model';
import { AgentProcess } from '../../src/agents/agent-process';
import type { ScriptedDsh } from './dsh';
import { eventually, scratchFolder } from './scratch';

/** The user's own `dsh web`, driven through the same calls as its page makes. */
export class DshWeb {
  private constructor(
    readonly process: AgentProcess,
    /** As DSH printed it. From 0.2 it holds a token, which the first request trades for a cookie. */
    readonly url: string,
    private readonly cookie: string,
    private readonly dsh: ScriptedDsh,
  ) {}

  private get isPinned() {
    return this.dsh.release === 'pinned';
  }

  static async start(dsh: ScriptedDsh, env: NodeJS.ProcessEnv = {}, cwd = scratchFolder()) {
    const command = [...dsh.command, '--profile', 'web', '--no-open', '--host', '127.0.0.1', '--port', '0'];
    const agent = await AgentProcess.start(command, cwd, { ...dsh.wholeEnv, ...env });
    agent.stdout.setEncoding('utf8').on('data', (text: string) => agent.remember(text));
    let ended = false;
    void agent.ended.then(() => (ended = true));
    const url = await eventually('dsh web', () => {
      assert.ok(!ended, agent.lastWords);
      return /http:\/\/127\.0\.0\.1:\d+\S*/.exec(agent.lastWords)?.[0];
    });
    const { headers } = await fetch(url, { redirect: 'manual' });
    const cookie = headers.get('set-cookie')?.split(';')[0] ?? '';
    return new DshWeb(agent, url, cookie, dsh);
  }

  async call(method: string, payload: object) {
    const response = await fetch(new URL(`/api/${method}`, this.url), {
      method: 'POST',
      headers: { 'content-type': 'application/json', cookie: this.cookie },
      body: JSON.stringify({ type: 'client-request', rpcId: randomUUID(), method, payload }),
    });
    const { result } = await response.json();
    assert.ok(result.ok, JSON.stringify(result));
    return result.value;
  }

  session(verb: string, request: object) {
    if (this.isPinned) return this.call(`session.${verb}`, request);
    return this.call(`session/${verb}`, { args: { [verb === 'list' ? '_request' : 'request']: request } });
  }

  async newConversation(cwd: string): Promise<string> {
    return (await this.session('create', { cwd })).sessionId;
  }

  /** Types a slash command, with PNG images as base64, and returns DSH's answer. */
  async command(agentId: string, line: string, pngs: string[] = []): Promise<{ kind: string; text: string }> {
    const images = pngs.map((data) => ({ type: 'image', mediaType: 'image/png', data }));
    const attached = { [this.isPinned ? 'images' : 'submittedAttachments']: images };
    return (await this.call('commands/execute', { args: { agentId, line, ...attached } }))?.result;
  }

  async say(sessionId: string, text: string) {
    const id = this.isPinned ? {} : { requestId: randomUUID() };
    await this.session('prompt', { ...id, sessionId, mode: 'queue', content: [{ type: 'text', text }] });
  }

  async idle(sessionId: string) {
    await eventually('the end of the turn', async () => {
      const { items } = await this.session('list', {});
      return !items.find((item) => item.sessionId === sessionId).running;
    });
  }

  /** One turn in which the model makes these calls. Returns its last request, with their results alone. */
  async turn(sessionId: string, ...calls: Reply[]) {
    const { model } = this.dsh;
    const isOfChat = ({ conversation }) => conversation === sessionId;
    const expected = model.requestsFor(isOfChat).length + calls.length + 1;
    model.when(isOfChat, ...calls);
    await this.say(sessionId, 'Go on');
    const last = await eventually('the turn', () => model.requestsFor(isOfChat)[expected - 1]);
    await this.idle(sessionId);
    return { ...last, results: last.results.slice(last.results.length - calls.length) };
  }

  stop() {
    return this.process.stop();
  }
}
