import { readFile, rm } from 'node:fs/promises';
import { pathToFileURL } from 'node:url';
import { CodedError, messageOf } from '../../platform/errors';
import type { Log } from '../../platform/events';
import { writeAtomic } from '../../platform/files';
import { ADVICE } from './advice';
import { DshHost } from './dsh-host';
import { dshHome } from './home';
import type { DshLaunch } from './launch';
import { editPatchFile, readPatchFile } from './patch-file';
import { pluginCopyPath } from './plugin-copy';
import { hasTowerRow, withoutTowerRow, withTowerRow } from './tower-row';

/** DSH's patch file as it is, and as it would be. */
export interface PatchChange {
  before: string;
  after: string;
}

export async function planConnection(home: string): Promise<PatchChange> {
  const before = await readPatchFile(home);
  const url = pathToFileURL(pluginCopyPath(home)).href;
  return { before, after: hasTowerRow(before) && before.includes(url) ? before : withTowerRow(before, url) };
}

/** Only a DSH that runs in the user's home can show that the row does no harm there. */
export function requireUsersDsh({ userHome }: DshLaunch): void {
  if (userHome) throw new CodedError('spawn-unavailable', ADVICE.cannotConnect);
}

/** Makes the change that the user saw, and takes it back unless their DSH then has `/tower` and runs a turn. */
export async function connect(launch: DshLaunch, { before, after }: PatchChange, log: Log): Promise<void> {
  requireUsersDsh(launch);
  const home = dshHome(launch.env);
  await writeAtomic(pluginCopyPath(home), await readFile(launch.pluginPath));
  await editPatchFile(home, (text) => {
    if (text === before) return after;
    throw new CodedError('workspace-busy', "DSH's patch file has changed meanwhile. Connect again.");
  });
  const trial = new DshHost(
    { ...launch, withTowerMode: true, fallback: undefined, couldInstall: false },
    log,
  );
  try {
    if (!(await trial.use((channel) => channel.call('offersTowerMode', null)))) {
      throw new CodedError('spawn-unavailable', ADVICE.noTowerMode((await trial.started).agent.lastWords));
    }
    await trial
      .use((channel) => channel.call('trialTurn', null))
      .catch((cause: unknown) => {
        throw new CodedError('spawn-unavailable', ADVICE.noTurn(messageOf(cause), hasTowerRow(before)), {
          cause,
        });
      });
  } catch (error) {
    await editPatchFile(home, (text) => (text === after ? before || '[]\n' : text));
    throw error;
  } finally {
    await trial.stop();
  }
}

/** Returns whether there was a row to remove. Stored modes stay, for a later connection. */
export async function disconnect(home: string): Promise<boolean> {
  const before = await readPatchFile(home);
  await editPatchFile(home, withoutTowerRow);
  const after = await readPatchFile(home);
  // DSH would not start if a row of the user's own still named the file.
  if (!after.includes(pathToFileURL(pluginCopyPath(home)).href)) {
    await rm(pluginCopyPath(home), { force: true });
  }
  return after !== before;
}
