import { readFile } from 'node:fs/promises';
import { messageOf } from '../../platform/errors';
import { exists } from '../../platform/files';
import { phrase } from '../../platform/phrase';
import { step } from '../../platform/remedy';
import { REPAIR } from '../model/steps';
import { type Context, update, waiterOf } from '../runtime/context';
import { damagedCheckFiles } from '../store/check-records';
import { isDamage } from '../store/damage';
import { parseState } from '../store/format';
import type { Ledger } from '../store/ledger';
import { damagedReceipts } from '../store/receipts';
import { digestsFile, recordAllAsEdited, recordedDigests } from '../worktrees/copies';
import { describeLeftover, findLeftovers, sweepLeftovers } from '../worktrees/leftovers';
import { isPresent } from '../worktrees/location';
import { type Diagnosis, fileDamaged, setAside } from './problem';

/** The stored files that are damaged. Each is set aside and never deleted. */
export async function damagedFiles(context: Context, ledger: Ledger): Promise<Diagnosis[]> {
  const { repository, store } = context;
  const problems: Diagnosis[] = [];
  const add = (file: string, detail: string, replace?: () => Promise<unknown>): void => {
    const repair = async (): Promise<string> => {
      const said = await setAside(file);
      await replace?.();
      return said;
    };
    problems.push(fileDamaged(detail, repair));
  };

  for (const id of store.archive.missionIds()) ledger.findMission(id);
  for (const [id, error] of ledger.unreadable) {
    if (error.code === 'state-corrupt') {
      add(store.archive.fileOf(id), error.detail, () => recountArchive(context));
    } else problems.push({ code: error.code, detail: error.detail, remedy: [step('Update Tower & Scout.')] });
  }
  for (const { id, worktree } of ledger.state.missions) {
    const error = await recordedDigests(context, id).then(
      () => undefined,
      (cause: unknown) => cause,
    );
    if (!worktree || !isDamage(error)) continue;
    add(digestsFile(context, id), error.detail, async () => {
      if (await isPresent(context, worktree)) await recordAllAsEdited(context, worktree, id);
    });
  }
  for (const file of [...(await damagedReceipts(repository)), ...(await damagedCheckFiles(repository))]) {
    add(file, `${file} is corrupt. The checks or the set-up that it stood for will run again.`);
  }
  const spareFault = await faultOfSpare(store.lastGoodFile);
  if (spareFault !== undefined) {
    add(store.lastGoodFile, spareFault, () =>
      store.exclusively(async () => store.save((await store.read()).state), waiterOf(context)),
    );
  }
  return problems;
}

async function faultOfSpare(file: string): Promise<string | undefined> {
  try {
    if (await exists(file)) parseState(await readFile(file), file);
    return undefined;
  } catch (error) {
    return isDamage(error) ? error.detail : `${file} cannot be read (${messageOf(error)}).`;
  }
}

function recountArchive(context: Context): Promise<void> {
  return update(context, (ledger) => {
    const current = new Set(ledger.state.missions.map(({ id }) => id));
    const archived = context.store.archive.missionIds().filter((id) => !current.has(id));
    const merged = archived.filter((id) => ledger.findMission(id)?.status === 'merged').length;
    Object.assign(ledger.state.archived, { merged, abandoned: archived.length - merged });
  });
}

export async function leftoverFolders(context: Context): Promise<Diagnosis[]> {
  return (await findLeftovers(context)).map((leftover) => {
    const { path, mayGo } = leftover;
    const repair = async (): Promise<string | undefined> =>
      (await sweepLeftovers(context)).map((swept) => `Deleted ${swept}.`).join(' ') || undefined;
    const remedy = mayGo
      ? [step('Close what uses it, or delete it as an administrator.'), REPAIR]
      : [step(phrase('Take what you need from {0}, then delete it.', path))];
    return { code: 'leftover-files', detail: describeLeftover(leftover), remedy, ...(mayGo && { repair }) };
  });
}
