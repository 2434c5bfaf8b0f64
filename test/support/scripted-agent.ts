import { randomUUID } from 'node:crypto';
import { type Reply, say } from '../../scripts/scripted-model';
import type { AgentRuntime, Conversation, ConversationRequest } from '../../src/agents/runtime';
import { runProcess } from '../../src/platform/process';

/** One occasion on which the agent took the next reply of its script. */
export interface AgentRequest {
  /** The standing instructions, and everything that the conversation has been told so far. */
  prompt: string;
  /** The text of every tool result so far, oldest first. */
  results: string[];
  state: 'streaming' | 'answered' | 'aborted';
}

/** What outlasts a conversation's `close`, so that it can be resumed. */
type History = Pick<AgentRequest, 'prompt' | 'results'>;

/**
 * An agent in this process, for tests whose subject is not DSH. It takes the replies of the scripted model
 * (`say`, `call`, `bash`, `hang`), and has Tower's tools and a shell without a sandbox.
 */
export class ScriptedAgent implements AgentRuntime {
  readonly requests: AgentRequest[] = [];
  private readonly scripts: { text: string; replies: Reply[]; taken: Map<History, number> }[] = [];
  private readonly histories = new Map<string, History>();
  private readonly conversations: Conversation[] = [];

  /**
   * Gives these replies, in order, to each conversation whose prompt holds `text`. The newest script with a
   * reply left answers. Where none has, the agent says "Done."
   */
  when(text: string, ...replies: Reply[]) {
    this.scripts.unshift({ text, replies, taken: new Map() });
    return this;
  }

  requestsFor(text: string) {
    return this.requests.filter(({ prompt }) => prompt.includes(text));
  }

  async open(request: ConversationRequest) {
    const { id, resume, instructions = '' } = request;
    if (!resume) this.histories.set(id, { prompt: instructions, results: [] });
    const history = this.histories.get(id);
    if (!history) throw new Error(`There is no conversation ${id} to resume.`);
    const conversation = new ScriptedConversation(request, history, () => this.ask(history));
    this.conversations.push(conversation);
    return conversation;
  }

  async dispose() {
    await Promise.all(this.conversations.map((conversation) => conversation.close()));
  }

  private ask(history: History) {
    const asked: AgentRequest = { ...structuredClone(history), state: 'streaming' };
    this.requests.push(asked);
    for (const { text, replies, taken } of this.scripts) {
      const index = taken.get(history) ?? 0;
      if (!history.prompt.includes(text) || index === replies.length) continue;
      taken.set(history, index + 1);
      return { asked, reply: replies[index] };
    }
    return { asked, reply: say('Done.') };
  }
}

class ScriptedConversation implements Conversation {
  readonly id: string;
  readonly traits = { name: 'DSH', isSandboxed: true };
  private turn?: { stop: AbortController; ended: Promise<void> };

  constructor(
    private readonly request: ConversationRequest,
    private readonly history: History,
    private readonly ask: () => { asked: AgentRequest; reply: Reply },
  ) {
    this.id = request.id;
  }

  async prompt(text: string) {
    if (this.turn) throw new Error('A turn is running already.');
    this.history.prompt += `\n${text}`;
    const stop = new AbortController();
    const ended = this.runTurn(stop.signal)
      .then(
        () => ({ outcome: stop.signal.aborted ? 'aborted' : 'completed' }) as const,
        (error) => ({ outcome: 'error', error: error.message }) as const,
      )
      .then((end) => {
        this.turn = undefined;
        this.request.onEvent({ type: 'turn-end', ...end });
      });
    this.turn = { stop, ended };
  }

  async steer(text: string) {
    if (this.turn) this.history.prompt += `\n${text}`;
  }

  async cancel() {
    this.turn?.stop.abort();
  }

  async rename() {}

  async close() {
    this.turn?.stop.abort();
    await this.turn?.ended;
  }

  /** A turn goes on until a reply calls no tool. */
  private async runTurn(signal: AbortSignal) {
    const { onEvent } = this.request;
    const aborted = new Promise((resolve) => signal.addEventListener('abort', resolve));
    while (!signal.aborted) {
      const { asked, reply } = this.ask();
      if (reply.error) throw new Error(reply.error.message);
      if (reply.reasoning) onEvent({ type: 'reasoning', text: reply.reasoning });
      if (reply.text) onEvent({ type: 'text', text: reply.text });
      await Promise.race([reply.until, aborted]);
      asked.state = signal.aborted ? 'aborted' : 'answered';
      if (signal.aborted) return;
      if (reply.tokens) onEvent({ type: 'usage', tokens: reply.tokens });
      if (!reply.calls) return;
      for (const { name, args } of reply.calls) await this.useTool(name, args, signal);
    }
  }

  private async useTool(name: string, args, signal: AbortSignal) {
    const { onEvent, tools } = this.request;
    const id = randomUUID();
    onEvent({ type: 'tool-call', id, name, input: JSON.stringify(args) });
    const result = await (name === 'bash' ? this.shell(args.command, signal) : tools.call(name, args));
    this.history.results.push(result.text);
    onEvent({ type: 'tool-result', id, ...result });
  }

  private async shell(command: string, signal: AbortSignal) {
    const { cwd, env, access } = this.request;
    if (access !== 'write') return { text: 'This conversation has no shell.', isError: true };
    const limits = { signal, timeoutMs: 120_000 };
    const ran = await runProcess({ command, shell: true, cwd, env: { ...process.env, ...env }, ...limits });
    return { text: `${ran.stdout}${ran.stderr}`, isError: ran.exitCode !== 0 };
  }
}
