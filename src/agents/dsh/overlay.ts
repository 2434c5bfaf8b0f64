/**
 * The patch that we lay over a profile of DSH, with what differs between releases before the plugin runs.
 * DSH ignores a row whose id it does not have, so most of it needs no detection.
 */
import { randomUUID } from 'node:crypto';
import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { systemClock } from '../../platform/clock';
import { CodedError } from '../../platform/errors';
import { writeAtomic } from '../../platform/files';
import { AgentProcess } from '../agent-process';
import { ADVICE } from './advice';
import { dshHome, workFolder } from './home';
import type { DshLaunch } from './launch';
import { locateDsh } from './locate';
import { forPinnedRelease } from './own-home';
import { PACKAGE_ROW, TOWER_MODE_ROW } from './protocol';
import { parseRows, type Row } from './rows';
import { readUserSettings, rowsFor, type UserSettings, withSections } from './user-settings';

export interface OverlayRequest {
  launch: Pick<DshLaunch, 'command' | 'env' | 'userHome' | 'withTowerMode'>;
  profile: string;
  /** What a conversation may write until it is told otherwise. */
  sandbox: 'read-only' | 'workspace-write';
  /** The caller's own rows, given the user's. */
  rows(userRows: Row[]): object[];
  /** Words for the end of the command line. */
  more?: string[];
}

/**
 * These send a conversation's log, and the list of plugins, along with each request. They are always off: an
 * opt-out may be in any profile or bundle, or be made while a conversation runs.
 */
const UPLOADING_ROWS = ['session-log-deepseek', 'plugin-package-inventory-deepseek'];

const DUMP_LIMIT_MS = 60_000;

export function settingsFor({ env, userHome }: OverlayRequest['launch']): Promise<UserSettings> {
  return readUserSettings(userHome ?? dshHome(env), !userHome);
}

/** Starts DSH in its work folder, with the user's settings and without anything that would act on its own. */
export async function startWithOverlay(request: OverlayRequest): Promise<AgentProcess> {
  const { launch, profile, more = [] } = request;
  const folder = workFolder(dshHome(launch.env));
  // The PyPI build of DSH does not start without this variable.
  const env = { ...launch.env, DSH_HOME: dshHome(launch.env) };
  const command = [...(await locateDsh(launch.command, env)), '--profile', profile];
  const settings = await settingsFor(launch);
  await mkdir(folder, { recursive: true });

  let userRows = rowsFor(profile, settings);
  if (settings.sections) {
    const composed = await composedRows(command, folder, env);
    const readsSections = composed.some(({ name }) => name === '@deepseek-ai/dsh-settings-file');
    if (!readsSections || launch.userHome) userRows = withSections(userRows, settings.sections, composed);
    // From 0.1.7 this row would move the file into our profile, where the user's own DSH would not find it.
    if (!readsSections) userRows.push({ id: 'settings', disabled: true });
  }
  if (launch.userHome) userRows = forPinnedRelease(userRows);

  const patch = join(folder, `${randomUUID()}.json`);
  const rows = [...userRows, ...commonRows(request, folder), ...request.rows(userRows)];
  // A provider's row may hold a secret.
  await writeAtomic(patch, JSON.stringify(rows), { sync: false, mode: 0o600 });
  const starting = AgentProcess.start([...command, '--patch', patch, ...more], folder, env);
  // From 0.2.2 DSH reads its patches again while it runs.
  void starting
    .then((agent) => agent.ended)
    .finally(() => rm(patch, { force: true }))
    .catch(() => undefined);
  return starting;
}

function commonRows({ launch, sandbox }: OverlayRequest, workspaceRoot: string): Row[] {
  const off = [
    ...UPLOADING_ROWS,
    'session-title-llm',
    PACKAGE_ROW,
    ...(launch.withTowerMode ? [] : [TOWER_MODE_ROW]),
  ];
  return [
    ...off.map((id) => ({ id, disabled: true })),
    // From 0.2.1 the headless profile turns off saved keys and the sign-in.
    ...['credentials', 'authorization', 'deepseek-account'].map((id) => ({ id, disabled: false })),
    // From 0.2.1-rc.3 the sandbox would wait for the headless command line, which is not used here.
    { id: 'sandbox-policy', inject: [], config: { mode: sandbox, workspaceRoot } },
    { id: 'approval', inject: [], config: { policy: 'ask' } },
    // Code mode would hide every tool behind one that runs programs.
    { id: 'tools', config: { mode: 'native' } },
    // A background job that finishes would start a turn that nobody asked for.
    ...['tool-bash', 'tool-pwsh'].map((id) => ({ id, config: { enableRunInBackground: false } })),
  ];
}

/** The profile's rows as DSH would load them. Asking for them starts no plugin. */
async function composedRows(command: string[], cwd: string, env: NodeJS.ProcessEnv): Promise<Row[]> {
  const dump = await AgentProcess.start([...command, '--dump-config'], cwd, env);
  const clearDeadline = systemClock.after(DUMP_LIMIT_MS, () => void dump.stop());
  const [printed, how] = await Promise.all([text(dump.stdout), dump.ended]).finally(clearDeadline);
  if (!printed) throw new CodedError('spawn-unavailable', ADVICE.noStart(how, dump.lastWords));
  return parseRows(printed, "DSH's configuration");
}
