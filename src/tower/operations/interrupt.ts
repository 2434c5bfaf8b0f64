import * as z from 'zod';
import { operation } from '../calls/operation';
import { success } from '../calls/output';
import { line, text } from '../calls/parameters';
import { isPerson, THE_TOWER } from '../model/callers';
import { stringField } from '../queries/results';
import { update } from '../runtime/context';
import { waitUntil } from '../runtime/waiting';
import { isRunning } from '../store/ledger';
import { requestInterrupt } from '../store/transitions';

const STOP_MS = 15_000;

export const interrupt = operation({
  description: "Stop an agent's turn. Its work and conversation stay; tower_send wakes it again.",
  roles: THE_TOWER,
  writes: true,
  idempotent: true,
  survivesBadConfig: true,
  input: { to: line.describe("The agent's name"), reason: text.optional().describe('Why, for the history') },
  output: success({
    name: stringField('The agent'),
    wasRunning: z.boolean().describe('It was in a turn'),
    stopped: z.boolean().describe('It has stopped by now'),
  }),
  async run(context, { to, reason }) {
    const { name, wasRunning } = await update(context, (ledger) => {
      const agent = ledger.agent(to);
      requestInterrupt(ledger, agent);
      if (isPerson(context.caller) && agent.runtime !== 'manual') agent.stoppedByPerson = true;
      ledger.log(ledger.mission(agent.missionId), `${agent.name} interrupted${reason ? `: ${reason}` : ''}`);
      return { name: agent.name, wasRunning: isRunning(agent) };
    });
    const stopped = await waitUntil(
      context,
      STOP_MS,
      (ledger) => !ledger.findAgent(name)?.interruptRequested,
    );
    return { ok: true, name, wasRunning, stopped: stopped ?? false };
  },
});
