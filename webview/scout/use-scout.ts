import { useEffect, useMemo, useReducer, useState } from 'preact/hooks';
import type {
  Action,
  ConversationView,
  Extras,
  Problem,
  Refusal,
  Reply,
  ScoutState,
} from '../../src/scout/wire';
import { messageOf } from '../shared/errors';
import { Holds } from './holds';
import { host } from './host';

const POLL_MS = 800;

const pageClock = {
  now: () => performance.now(),
  after(delayMs: number, action: () => void) {
    const timer = setTimeout(action, delayMs);
    return () => clearTimeout(timer);
  },
};

export type Act = (action: Action) => Promise<Extras & { ok: boolean; problems: Problem[] }>;

export interface ScoutLink {
  state?: ScoutState;
  conversation?: ConversationView;
  /** Why the last action was refused, unless a field says so. */
  refusal?: Pick<Refusal, 'error' | 'needsSetUp'>;
  dismissRefusal: () => void;
  act: Act;
  /** As `act`, for what the user did not ask for. It shows no refusal, and clears none. */
  send: (action: Action) => Promise<Reply>;
  holds: Holds;
}

/** The latest state from the host, and the way to act on it. The page works nothing out by itself. */
export function useScout(openId: string | undefined): ScoutLink {
  const [state, setState] = useState<ScoutState>();
  const [conversation, setConversation] = useState<ConversationView>();
  const [refusal, setRefusal] = useState<ScoutLink['refusal']>();
  const [, redraw] = useReducer((count: number) => count + 1, 0);

  const link = useMemo(() => {
    const take = (reply: Reply): Reply => {
      const next = 'error' in reply ? reply.state : reply;
      holds.synchronise(next.now);
      setState((shown) => (shown && shown.revision > next.revision ? shown : next));
      return reply;
    };
    const send = (action: Action): Promise<Reply> => host.request('dispatch', action).then(take);
    const holds: Holds = new Holds({ send, clock: pageClock, onChange: () => redraw(0) });
    const act: Act = async (action) => {
      const reply = await send(action).catch((error: unknown) => ({
        error: messageOf(error),
        problems: [],
        needsSetUp: false,
      }));
      setRefusal('error' in reply && reply.problems.length === 0 ? reply : undefined);
      return 'error' in reply
        ? { ok: false, problems: reply.problems }
        : { ...reply, ok: true, problems: [] };
    };
    return { take, send, holds, act };
  }, []);

  useEffect(() => {
    const poll = async (): Promise<void> => {
      if (document.hidden) return;
      const reply = await (openId === undefined
        ? host.request('state').then(link.take)
        : link.send({ action: 'conversation', id: openId }));
      if ('conversation' in reply) setConversation(reply.conversation);
    };
    let waiting = false;
    const pollUnlessWaiting = (): void => {
      if (waiting) return;
      waiting = true;
      void poll().finally(() => (waiting = false));
    };
    pollUnlessWaiting();
    const timer = setInterval(pollUnlessWaiting, POLL_MS);
    return () => clearInterval(timer);
  }, [openId]);

  useEffect(() => {
    const refresh = (): void => void link.act({ action: 'refresh' });
    refresh();
    return host.onEvent((event) => event === 'dsh-set-up' && refresh());
  }, []);

  return {
    state,
    conversation: conversation?.id === openId ? conversation : undefined,
    refusal,
    dismissRefusal: () => setRefusal(undefined),
    act: link.act,
    send: link.send,
    holds: link.holds,
  };
}
