import { copyFile, readFile } from 'node:fs/promises';
import { CodedError, RUN_DOCTOR } from '../../platform/errors';
import { exists, namesIn, unlessMissing } from '../../platform/files';
import type { Waiter } from '../../platform/waiting';
import type { Git } from '../git/git';
import { towerRefs } from '../git/refs';
import type { State } from '../model/records';
import { START_AFRESH } from '../model/steps';
import { emptyState, parseState } from './format';
import { TOWER_FORMAT } from './migrations';
import type { Store } from './store';

/** Replaces an unreadable state, and returns where the old file was put. */
export function startAgain(
  store: Store,
  git: Git,
  from: 'last-good' | 'fresh',
  waiter?: Waiter,
): Promise<string | undefined> {
  return store.exclusively(async () => {
    const isReadable = await store.read().then(
      () => true,
      () => false,
    );
    if (isReadable) {
      throw new CodedError('invalid-argument', 'The state is readable. Nothing was replaced.', {
        steps: [RUN_DOCTOR],
      });
    }
    const state = from === 'fresh' ? emptyState() : await lastGood(store);
    state.sequences.mission = Math.max(state.sequences.mission, await highestMissionNumber(store, git));

    const stamp = Date.now();
    const kept = (await exists(store.file)) ? `${store.file}.${stamp}.old` : undefined;
    if (kept) await copyFile(store.file, kept);
    if (from === 'fresh') {
      await unlessMissing(copyFile(store.lastGoodFile, `${store.lastGoodFile}.${stamp}.old`));
    }
    await store.save(state);
    return kept;
  }, waiter);
}

async function lastGood({ lastGoodFile }: Store): Promise<State> {
  const bytes = await unlessMissing(readFile(lastGoodFile));
  if (bytes) {
    const opened = parseState(bytes, lastGoodFile);
    await TOWER_FORMAT.prepareToWrite(lastGoodFile, opened, bytes);
    return opened.data;
  }
  throw new CodedError('state-corrupt', 'There is no last good copy.', { steps: [START_AFRESH] });
}

/** Ids are never reused, so numbering goes on after every trace of an earlier mission. */
export async function highestMissionNumber(store: Store, git: Git): Promise<number> {
  const refs = await towerRefs(git);
  const archived = await namesIn(store.archive.folder);
  const logged = (await store.history()).flatMap(({ missionId }) => missionId ?? []);
  return [...refs, ...archived, ...logged].reduce(
    (highest, name) => Math.max(highest, Number(/(?:^|\/)m(\d{1,9})\b/i.exec(name)?.[1] ?? 0)),
    0,
  );
}
