import * as z from 'zod';
import { CodedError, messageOf } from '../../platform/errors';
import { step } from '../../platform/remedy';
import { assertNoAgentsShell } from '../calls/identity';
import { operation } from '../calls/operation';
import { success } from '../calls/output';
import { line, oneOf } from '../calls/parameters';
import { writeSettings } from '../config/settings';
import { PEOPLE } from '../model/callers';
import { invalidArguments } from '../model/errors';
import type { Agent, StoredRequest } from '../model/records';
import { presentRequest, summaryOf } from '../queries/requests';
import { requestResult, type RequestView, stringField, stringsField } from '../queries/results';
import { loadConfig, readLayers } from '../runtime/configuration';
import { type Context, update } from '../runtime/context';
import type { Ledger } from '../store/ledger';
import { pendingRequests } from '../store/requests';

const ANSWERS = ['once', 'always', 'deny'] as const;
type Answer = (typeof ANSWERS)[number];

const PAST = { once: 'allowed once', always: 'allowed always', deny: 'denied' };

export const permit = operation({
  description: "List the workers' permission requests that wait, or answer one.",
  roles: PEOPLE,
  writes: true,
  // A worker must not be left waiting because a setting has a mistake.
  survivesBadConfig: true,
  input: {
    request: line.optional().describe("A request's id; default all"),
    answer: oneOf(ANSWERS).optional().describe('always also adds the request to permissions.allow'),
    reason: line.optional().describe('Why it is denied. The agent is told'),
  },
  output: success({
    requests: z.array(requestResult).describe('Those that wait, oldest first, or the one named'),
    added: stringField(
      'The entry that `always` added to `permissions.allow` or `permissions.alsoAllow`',
    ).optional(),
    warnings: stringsField('Why the entry could not be added').optional(),
  }),
  async run(context, { request: id, answer, reason }) {
    if (reason !== undefined && answer !== 'deny') throw invalidArguments(['reason: goes only with deny']);
    if (answer === undefined) {
      const ledger = await context.store.read();
      const listed = id === undefined ? pendingRequests(ledger) : [pendingWith(ledger, id)];
      return { ok: true, requests: listed.map(({ agent, request }) => presentRequest(agent, request)) };
    }
    if (id === undefined) throw invalidArguments(['request: is required with an answer']);
    assertNoAgentsShell(context);
    // A broken configuration could not take the entry, so it refuses before anything is allowed.
    if (answer === 'always') await loadConfig(context);
    const answered = await update(context, (ledger) => record(ledger, id, answer, reason));
    const { entry } = answered;
    const saved = answer === 'always' && entry !== undefined ? await save(context, entry) : {};
    return { ok: true, requests: [answered], ...saved };
  },
});

function pendingWith(ledger: Ledger, id: string): { agent: Agent; request: StoredRequest } {
  const found = pendingRequests(ledger).find(({ request }) => request.id === id.toLowerCase());
  if (found) return found;
  throw new CodedError(
    'invalid-transition',
    `No request ${id} waits. It may have been answered, or have ended.`,
    {
      steps: [step('List the requests that wait.', 'permit')],
    },
  );
}

function record(ledger: Ledger, id: string, answer: Answer, reason?: string): RequestView {
  const { agent, request } = pendingWith(ledger, id);
  if (answer === 'always' && request.entry === undefined) {
    throw new CodedError(
      'invalid-argument',
      'This request names no exact command, path or tool, so it cannot be allowed for good.',
      { steps: [step('Allow it once.', 'permit', { request: request.id, answer: 'once' })] },
    );
  }
  const settled = pendingRequests(ledger).filter(
    (each) => each.request === request || (answer === 'always' && each.request.entry === request.entry),
  );
  for (const each of settled) {
    each.request.answer =
      answer === 'deny'
        ? { allowed: false, reason: reason ? `A person denied it: ${reason}` : 'A person denied it.' }
        : { allowed: true };
    const text = `${PAST[answer]} for ${each.agent.name}: ${summaryOf(each.request)}`;
    ledger.log(ledger.mission(each.agent.missionId), text);
  }
  return presentRequest(agent, request);
}

/** It comes after the answer, so that an "always" that came too late adds nothing. */
async function save(context: Context, entry: string): Promise<{ added?: string; warnings?: string[] }> {
  const { stateDir } = context.repository;
  try {
    await writeSettings(stateDir, async () => {
      const { editor, workspace, committed, repository } = await readLayers(context);
      // A copy of the team's list would keep every entry that the team later withdraws.
      const isTeams = 'permissions.allow' in committed.values && !('permissions.allow' in repository);
      const key = isTeams ? 'permissions.alsoAllow' : 'permissions.allow';
      const entries = repository[key] ?? workspace[key] ?? editor[key] ?? [];
      return { [key]: [...new Set([...entries, entry])] };
    });
    return { added: entry };
  } catch (error) {
    return {
      warnings: [`It is allowed only this once, since config.json was not written. ${messageOf(error)}`],
    };
  }
}
