import { setMaxListeners } from 'node:events';
import { CodedError } from '../../platform/errors';
import type { AgentRuntime, Conversation, ConversationRequest } from '../runtime';
import type { AcpOptions } from './launch';

/** Runs any Agent Client Protocol agent, with a process for each conversation. */
export class AcpRuntime implements AgentRuntime {
  private readonly live = new Set<Promise<void>>();
  private readonly disposal = new AbortController();

  constructor(private readonly options: AcpOptions) {
    // Each conversation listens, however many there are.
    setMaxListeners(0, this.disposal.signal);
  }

  async open(request: ConversationRequest): Promise<Conversation> {
    // The protocol's SDK is large, and most users never need it.
    const { AcpConversation } = await import('./acp-conversation');
    if (this.disposal.signal.aborted) throw new CodedError('spawn-unavailable', 'The host is shutting down.');
    const opening = AcpConversation.open(request, this.options, this.disposal.signal);
    const life: Promise<void> = opening
      .then((conversation) => conversation.ended)
      .catch(() => undefined)
      .finally(() => this.live.delete(life));
    this.live.add(life);
    return opening;
  }

  async dispose(): Promise<void> {
    this.disposal.abort();
    await Promise.all(this.live);
  }
}
