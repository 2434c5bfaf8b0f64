import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { AgentProcess } from '../../src/agents/agent-process';
import type { ScriptedDsh } from './dsh';
import { eventually, scratchFolder } from './scratch';

/** The user's own `dsh web`, driven through the same calls as its page makes. */
export class DshWeb {
  private constructor(
    private readonly process: AgentProcess,
    readonly url: string,
  ) {}

  static async start(dsh: ScriptedDsh) {
    const command = [...dsh.command, '--profile', 'web', '--no-open', '--host', '127.0.0.1', '--port', '0'];
    const agent = await AgentProcess.start(command, scratchFolder(), { ...process.env, ...dsh.env });
    agent.stdout.setEncoding('utf8').on('data', (text: string) => agent.remember(text));
    let ended = false;
    void agent.ended.then(() => (ended = true));
    const url = await eventually('dsh web', () => {
      assert.ok(!ended, agent.lastWords);
      return /http:\/\/127\.0\.0\.1:\d+/.exec(agent.lastWords)?.[0];
    });
    return new DshWeb(agent, url);
  }

  async call(method: string, payload: object) {
    const response = await fetch(`${this.url}/api/${method}`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ type: 'client-request', rpcId: randomUUID(), method, payload }),
    });
    const { result } = await response.json();
    assert.ok(result.ok, JSON.stringify(result));
    return result.value;
  }

  async newConversation(cwd: string): Promise<string> {
    return (await this.call('session.create', { cwd })).sessionId;
  }

  /** Types a slash command, and returns DSH's answer. */
  async command(agentId: string, line: string): Promise<{ kind: string; text: string }> {
    return (await this.call('commands/execute', { args: { agentId, line, images: [] } }))?.result;
  }

  async say(sessionId: string, text: string) {
    await this.call('session.prompt', { sessionId, mode: 'queue', content: [{ type: 'text', text }] });
  }

  async idle(sessionId: string) {
    await eventually('the end of the turn', async () => {
      const { items } = await this.call('session.list', {});
      return !items.find((item) => item.sessionId === sessionId).running;
    });
  }

  stop() {
    return this.process.stop();
  }
}
