import * as z from 'zod';
import { operation } from '../calls/operation';
import { success } from '../calls/output';
import { line, list } from '../calls/parameters';
import { EVERYONE } from '../model/callers';
import type { Message } from '../model/records';
import { messageResult } from '../queries/results';
import { update } from '../runtime/context';
import { markRead } from '../store/mail';
import { settledMail } from '../store/settled-mail';

export const inbox = operation({
  description: 'Read your unread messages, oldest first. Those returned are marked read.',
  roles: EVERYONE,
  writes: true,
  needsNoTrust: true,
  additive: true,
  input: {
    limit: z.int().min(1).max(1000, 'over the limit of 1000').default(20).describe('Most messages to return'),
    includeRead: z.boolean().optional().describe('Add the latest read ones, up to limit'),
    ids: list(line).optional().describe('Only these messages'),
  },
  output: success({
    messages: z.array(messageResult).describe('Oldest first'),
    unread: z.int().describe('Messages that are still unread'),
  }),
  async run(context, { limit, includeRead, ids }) {
    const { name } = context.caller;
    const wanted = ids && new Set(ids.map((id) => id.toUpperCase()));
    const isWanted = ({ id }: Message): boolean => wanted?.has(id) ?? true;
    const earlier = includeRead ? (await context.store.archive.recentMessages(name)).filter(isWanted) : [];
    const { fresh, unread } = await update(context, (ledger) => {
      const waiting = ledger.unreadFor(name);
      const taken = waiting.filter(isWanted).slice(0, limit);
      const settled = new Set(settledMail(ledger));
      const shown = taken.map((message) => ({ ...message, ...(settled.has(message) && { settled: true }) }));
      markRead(ledger, taken);
      return { fresh: shown, unread: waiting.length - taken.length };
    });
    // A crash between the archive's write and the state's can leave a message in both.
    const unique = new Map(
      [...earlier, ...fresh].map((message) => [message.id, messageResult.parse(message)]),
    );
    return { ok: true, messages: [...unique.values()].slice(-limit), unread };
  },
});
