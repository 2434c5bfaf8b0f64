import { setTimeout as sleep } from 'node:timers/promises';
import { type Hosting, seekHosting } from '../bridge/hosting';
import { lookUpHost } from '../bridge/lookup';
import { BRIEF_PATIENCE_MS } from '../bridge/probe';
import { toCodedError } from '../platform/errors';
import { whenAborted } from '../platform/events';
import { step } from '../platform/remedy';
import { settlesBeforeAbort } from '../platform/waiting';
import { agentOfShell, isPerson, TOWER } from '../tower/model/callers';
import type { AgentView } from '../tower/queries/results';
import type { OutputOf } from '../tower/registry';
import { prepareToHost, promptForRequests } from './host';
import { openMissions } from './open-missions';
import type { Given } from './operation-command';
import type { Client } from './perform';
import { interrupt } from './terminal/question';
import { Screen } from './terminal/screen';

type Outcome = OutputOf<'run'>;

const LOOK_AGAIN_MS = 500;

/** Runs the plan in the host. Where it needs one and there is none, this process is the host until the run ends. */
export async function runPlan(client: Client, args: Given): Promise<Outcome> {
  try {
    // This also checks the caller, the ids and the settings before anything is started.
    return await client.run('run', args);
  } catch (error) {
    if (toCodedError(error).code !== 'spawn-unavailable' || client.stopped.aborted) throw error;
    // Starting agents where none may run yet is a person's decision.
    if (!isPerson(client.caller) || agentOfShell(process.env)) throw error;
    const { stateDir } = client.session.tower.repository;
    // A host that does not answer still owns its agents.
    if ((await lookUpHost(stateDir, { patienceMs: BRIEF_PATIENCE_MS })).presence === 'silent') throw error;
  }
  const named = (args.missionIds as string[] | undefined)?.map((id) => id.toUpperCase());
  const ids = (await openMissions(client)).map(({ id }) => id).filter((id) => named?.includes(id) ?? true);
  return (await hostAndRun(client, args, ids)) ?? client.run('run', args);
}

/** Gives undefined where another process became the host first. */
async function hostAndRun(client: Client, args: Given, ids: readonly string[]): Promise<Outcome | undefined> {
  const { tower } = client.session;
  const screen = new Screen(client.progress.above, client.options);
  const log = (line: string): void => screen.next(line);
  const runtimes = prepareToHost(tower, log);
  let hasStarted = false;
  const hosting = seekHosting({
    tower,
    runtimes,
    wakesFor: ids,
    // A failure to start is the command's error, and is told once.
    log: (line) => hasStarted && log(line),
    onNotice: log,
  });
  let outcome: Outcome;
  try {
    if (await settlesBeforeAbort(hosting.elected, client.stopped)) await hosting.elected;
    if (!hosting.isHost) return undefined;
    hasStarted = true;
    log('Nobody hosts this repository, so this command does until it ends.');
    outcome = await runAsHost(client, args, ids, screen);
  } finally {
    await stopHosting(client, hosting);
    await runtimes.dispose();
  }
  return withStoppedAgents(client, outcome, screen);
}

async function runAsHost(
  client: Client,
  args: Given,
  ids: readonly string[],
  screen: Screen,
): Promise<Outcome> {
  const { progress, session, options } = client;
  const prompter = await promptForRequests(session.tower, progress.above, interrupt, options.as);
  progress.isHidden = () => prompter.isAsking;
  const stopListening = whenAborted(client.stopped, () => prompter.dispose());
  try {
    // With no host, this is the only way to go on with them. As the tower, it lifts no person's stop.
    const resting = (await client.run('roster', {})).roster.filter(({ state }) => state === 'interrupted');
    for (const missionId of ids.filter((id) => resting.some((agent) => agent.missionId === id))) {
      if (client.stopped.aborted) break;
      const { resumed } = await client.run('adopt', { missionId, resume: true }, TOWER);
      for (const name of resumed) screen.next(`Resuming ${name}.`);
    }
    const outcome = await client.run('run', args);
    await outlastOthers(client, screen);
    return outcome;
  } finally {
    stopListening();
    prompter.dispose();
  }
}

/** Other terminals and windows hand their landings, runs and agents to whoever hosts, and those must not be cut short. */
async function outlastOthers({ session: { tower }, stopped }: Client, screen: Screen): Promise<void> {
  const isNeeded = async (): Promise<boolean> =>
    tower.isBusy ||
    (await tower.run('roster', {}, TOWER)).roster.some(
      ({ state }) => state === 'running' || state === 'starting',
    );
  for (let look = 1; !stopped.aborted && (await isNeeded()); look += 1) {
    // At the first look, the host may only be tidying up after this run.
    if (look === 2) {
      screen.next('This run is over, but others rely on this host. It ends when they have, or at Ctrl-C.');
    }
    await sleep(LOOK_AGAIN_MS, undefined, { signal: stopped }).catch(() => undefined);
  }
}

async function stopHosting({ session, progress }: Client, hosting: Hosting): Promise<void> {
  if (hosting.isHost) {
    if (progress.isLive) progress.show('Stopping the agents');
    // What other terminals have handed to this host reaches a safe point first.
    await session.tower.dispose();
  }
  await hosting.dispose().finally(() => progress.end());
}

/** The run's outcome is from before its agents were stopped, and would tell the person to wait for them. */
async function withStoppedAgents(client: Client, outcome: Outcome, screen: Screen): Promise<Outcome> {
  const { roster } = await client.session.tower
    .run('roster', {}, TOWER)
    .catch(() => ({ roster: [] as AgentView[] }));
  const stopped = roster.filter(({ stoppedWithHost }) => stoppedWithHost);
  const failed: Outcome['failed'] = [];
  for (const { missionId, blockers } of outcome.failed) {
    if (!blockers.some(({ code }) => code === 'worker-busy')) {
      failed.push({ missionId, blockers });
      continue;
    }
    const detail = 'Its agent was stopped with this run. Its work and its conversation are kept.';
    const goOn = step('Go on.', 'run', { missionIds: [missionId] });
    failed.push({ missionId, blockers: [await client.blocker('cancelled', detail, goOn)] });
  }
  for (const { name, missionId } of stopped) {
    if (failed.some((each) => each.missionId === missionId)) continue;
    screen.warn(`${name} stopped with its host. ${screen.command('run', missionId)} resumes it.`);
  }
  const blockers = failed.flatMap(({ missionId, blockers: own }) =>
    own.map((blocker) => ({ ...blocker, detail: `${missionId}: ${blocker.detail.split('\n')[0] ?? ''}` })),
  );
  return { ...outcome, failed, blockers };
}
