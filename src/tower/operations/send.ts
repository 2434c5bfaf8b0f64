import * as z from 'zod';
import { CodedError } from '../../platform/errors';
import { operation } from '../calls/operation';
import { success } from '../calls/output';
import { line, text } from '../calls/parameters';
import { EVERYONE, isPerson, THE_TOWER, TOWER_NAME } from '../model/callers';
import type { Agent } from '../model/records';
import { stringsField } from '../queries/results';
import type { Context } from '../runtime/context';
import { assertFits, updateWithinLimit } from '../runtime/state-size';
import type { Ledger } from '../store/ledger';
import { assertRoomFor, post, wakeBy } from '../store/mail';
import { requestInterrupt } from '../store/transitions';

const MINUTE_MS = 60_000;

export const send = operation({
  description: 'Send a message. It wakes an idle agent.',
  roles: EVERYONE,
  writes: true,
  needsNoTrust: true,
  additive: true,
  restricted: { interrupt: THE_TOWER },
  input: {
    to: line.describe('A roster name, "tower" or "all"'),
    subject: line.describe('One line'),
    body: text.describe('The message'),
    interrupt: z.boolean().optional().describe("Tower only. Stop the agent's turn so that it reads this now"),
  },
  output: success({ ids: stringsField('The messages'), to: stringsField('Their recipients') }),
  run(context, { to, subject, body, interrupt }) {
    const { caller } = context;
    if (interrupt && !THE_TOWER.includes(caller.role)) {
      throw new CodedError(
        'not-authorized',
        'Only the tower may interrupt. Send the message without interrupting.',
      );
    }
    return updateWithinLimit(context, (ledger) => {
      const addressed = recipients(ledger, to, caller.name);
      const names = [...addressed.keys()];
      countAgainstRate(context, ledger);
      assertRoomFor(ledger.state, names, body, caller);
      assertFits(names.length * Buffer.byteLength(body));
      for (const agent of addressed.values()) {
        if (agent && interrupt) requestInterrupt(ledger, agent);
        // Writing to an agent by name is how a person restarts one that they stopped.
        if (agent && isPerson(caller) && to.toLowerCase() !== 'all') delete agent.stoppedByPerson;
      }
      const sent = [...addressed].map(([name, agent]) =>
        post(ledger, { from: caller.name, to: name, subject, body, wake: agent && wakeBy(caller) }),
      );
      return { ok: true, ids: sent.map(({ id }) => id), to: names };
    });
  },
});

/** By name. The tower is no agent. */
function recipients(ledger: Ledger, to: string, sender: string): Map<string, Agent | undefined> {
  const named = new Map<string, Agent | undefined>();
  if (to.toLowerCase() === TOWER_NAME) return named.set(TOWER_NAME, undefined);
  if (to.toLowerCase() !== 'all') {
    const agent = ledger.agent(to);
    return named.set(agent.name, agent);
  }
  named.set(TOWER_NAME, undefined);
  for (const agent of ledger.state.roster) if (agent.state !== 'retired') named.set(agent.name, agent);
  named.delete(sender);
  return named;
}

function countAgainstRate({ caller, clock, config }: Context, { state }: Ledger): void {
  const now = clock.now();
  state.sendRates = state.sendRates.filter(({ since }) => since <= now && now - since < MINUTE_MS);
  const rate = state.sendRates.find(({ sender }) => sender === caller.name);
  const most = config['send.maxPerMinute'];
  if (!rate) state.sendRates.push({ sender: caller.name, since: now, count: 1 });
  else if (rate.count < most) rate.count++;
  else {
    const seconds = Math.ceil((rate.since + MINUTE_MS - now) / 1000);
    throw new CodedError(
      'rate-limited',
      `Over send.maxPerMinute (${most}). Nothing was sent. Try again in ${seconds} s.`,
    );
  }
}
