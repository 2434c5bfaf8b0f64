import { randomBytes } from 'node:crypto';
import type { PermissionAnswer, PermissionRequest } from '../../agents/runtime';
import { messageOf } from '../../platform/errors';
import { whenAborted } from '../../platform/events';
import { clip } from '../../platform/text';
import type { Agent, StoredRequest } from '../model/records';
import { summaryOf } from '../queries/requests';
import { entryFor, isAllowed } from '../rules/allowances';
import { loadConfig } from '../runtime/configuration';
import type { Project } from '../runtime/context';
import { isRunning, type Ledger } from '../store/ledger';

type Asker = Pick<Agent, 'name' | 'missionId'>;

const PATIENCE_MS = 10 * 60_000;
/** For file systems that report no changes, and for a change of `permissions.allow`. */
const LOOK_AGAIN_MS = 3000;
const MOST_CHARS = 10_000;
const MOST_WAITING = 10;

const denial = (reason: string): PermissionAnswer => ({ allowed: false, reason });
const ENDED = denial('The turn ended before anybody answered.');
const UNANSWERED = denial('Nobody answered within ten minutes.');

/**
 * Has a person decide a worker's request. It is stored with the agent, where `permit` answers it from any
 * process. The signal fires when the answer is no longer wanted. It never rejects: a failure is a denial.
 */
export async function askPermission(
  project: Project,
  asker: Asker,
  request: PermissionRequest,
  signal: AbortSignal,
): Promise<PermissionAnswer> {
  // Not a count, so that neither a slip of the finger nor a restored state gives another request's id.
  const id = randomBytes(4).toString('hex');
  try {
    if (await isAlwaysAllowed(project, asker, request)) return { allowed: true };
    const refusal = await project.store.update(asker.name, (ledger) => post(ledger, asker, id, request));
    if (refusal) return refusal;
    const outcome = await awaitOutcome(project, asker, id, signal);
    const answer = await project.store.update(asker.name, (ledger) => withdraw(ledger, asker, id, outcome));
    return signal.aborted ? ENDED : answer;
  } catch (error) {
    project.log(`${asker.name}: ${messageOf(error)}`);
    return denial('Tower could not record the request, so nobody could allow it.');
  }
}

/** A configuration that cannot be read allows nothing. */
async function isAlwaysAllowed(
  project: Project,
  { missionId }: Asker,
  { subject }: PermissionRequest,
): Promise<boolean> {
  const config = subject && (await loadConfig(project).catch(() => undefined));
  if (!subject || !config) return false;
  const { worktree } = (await project.store.read()).mission(missionId);
  const entries = [...config['permissions.allow'], ...config['permissions.alsoAllow']];
  return worktree !== null && isAllowed(entries, subject, worktree.path);
}

/** Stores the request, or says why nobody is asked. */
function post(
  ledger: Ledger,
  asker: Asker,
  id: string,
  { title, detail, subject }: PermissionRequest,
): PermissionAnswer | undefined {
  const agent = rowOf(ledger, asker);
  if (!agent || !isRunning(agent)) return ENDED;
  const waiting = agent.requests ?? [];
  if (waiting.length >= MOST_WAITING) {
    return denial(`${MOST_WAITING} of your requests wait already. Ask again once they are answered.`);
  }
  // What is allowed must be readable to its end. Only the words around a subject, such as a file's text, may be cut.
  const mayCut = subject !== undefined && subject.kind !== 'tool';
  if (((subject?.value ?? '') + (mayCut ? '' : title + detail)).length > MOST_CHARS) {
    return denial('It is too long for a person to check. Ask for less at a time.');
  }
  const mission = ledger.mission(asker.missionId);
  const entry = subject && mission.worktree ? entryFor(subject, mission.worktree.path) : undefined;
  const request = {
    id,
    title: clip(title, MOST_CHARS),
    detail: clip(detail, MOST_CHARS),
    subject,
    entry,
    at: ledger.now,
  };
  agent.requests = [...waiting, request];
  ledger.log(mission, `${agent.name} asks for permission: ${summaryOf(request)}`);
  return undefined;
}

function awaitOutcome(
  project: Project,
  asker: Asker,
  id: string,
  signal: AbortSignal,
): Promise<PermissionAnswer> {
  const { store, clock } = project;
  const stops: (() => void)[] = [];
  let cancelLook = (): void => undefined;
  return new Promise<PermissionAnswer>((resolve) => {
    const look = async (): Promise<void> => {
      const request = requestOf(await store.read(), asker, id);
      if (!request || request.answer) resolve(request?.answer ?? ENDED);
      else if (await isAlwaysAllowed(project, asker, request)) resolve({ allowed: true });
    };
    const lookNowAndLater = (): void => {
      cancelLook();
      cancelLook = clock.after(LOOK_AGAIN_MS, lookNowAndLater);
      // The supervisor reports a state that cannot be read, and the deadline still holds.
      look().catch(() => undefined);
    };
    const subscription = store.onChange(lookNowAndLater);
    stops.push(
      () => subscription.dispose(),
      clock.after(PATIENCE_MS, () => resolve(UNANSWERED)),
      whenAborted(signal, () => resolve(ENDED)),
    );
    lookNowAndLater();
  }).finally(() => {
    for (const stop of [...stops, cancelLook]) stop();
  });
}

/** Takes the request off the roster. An answer that a person has stored by now came first, and wins. */
function withdraw(ledger: Ledger, asker: Asker, id: string, outcome: PermissionAnswer): PermissionAnswer {
  const agent = rowOf(ledger, asker);
  const request = requestOf(ledger, asker, id);
  if (!agent || !request) return ENDED;
  agent.requests = agent.requests?.filter((other) => other !== request);
  if (agent.requests?.length === 0) delete agent.requests;
  if (request.answer) return request.answer;
  if (outcome === UNANSWERED) {
    ledger.log(ledger.mission(asker.missionId), `nobody answered ${agent.name}: ${summaryOf(request)}`);
  }
  return outcome;
}

function rowOf(ledger: Ledger, { name, missionId }: Asker): Agent | undefined {
  return ledger.agentsOf(missionId).find((agent) => agent.name === name);
}

function requestOf(ledger: Ledger, asker: Asker, id: string): StoredRequest | undefined {
  return rowOf(ledger, asker)?.requests?.find((request) => request.id === id);
}
