import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { CodedError } from '../../platform/errors';
import { unlessMissing } from '../../platform/files';
import { listFirstFew } from '../../platform/phrase';
import { step } from '../../platform/remedy';
import { decodeText } from '../../platform/text';
import { isDshTowerConfig } from '../config/dsh-tower-keys';
import { CONFIG_FILE } from '../config/layers';
import { parseConfig } from '../config/parse';
import type { Config } from '../config/schema';
import { type Refusal, refuse } from '../gates/blockers';
import { isOpen } from '../rules/lifecycle';
import type { Context } from '../runtime/context';
import { parseState } from '../store/format';
import type { Store } from '../store/store';
import { theirLocks, unfinishedOperations } from './busy';
import { originalsFolder } from './originals';
import { readTheirRecords } from './read';
import { type ConvertedSettings, convertSettings } from './settings';
import { type ConvertedState, convertState } from './state';

/** What an import would write, with the bytes that it was made from. It is empty if there is nothing to do. */
export interface ImportPlan {
  ok: true;
  records?: ConvertedState & { original: Buffer };
  /** `isUnchanged` where the file means the same to both, and so stays as it is. */
  config?: ConvertedSettings & { original?: Buffer; isUnchanged: boolean };
}

/** Works out the whole import. It writes nothing and takes no lock. */
export async function planImport(context: Context): Promise<ImportPlan | Refusal> {
  const { store, repository } = context;
  const original = await unlessMissing(readFile(store.file));
  const theirs = original && (await readTheirRecords(store, original));
  const config = await planConfig(repository.stateDir, theirs !== undefined);
  if (!theirs && (!config || config.isUnchanged)) return { ok: true };

  const blockers = [
    ...(await theirLocks(repository.stateDir)),
    ...(theirs ? unfinishedOperations(theirs) : []),
  ];
  if (blockers.length > 0) return refuse(...blockers);
  if (!theirs) return { ok: true, config };
  await assertNoRecordsOfOurs(store);
  const records = { ...(await convertState(context, theirs)), original };
  const artifacts = theirs.missions.filter((mission) => mission.kind === 'artifact' && isOpen(mission));
  return { ok: true, records, config: artifacts.length > 0 ? withApproval(config, artifacts) : config };
}

/** Only a person may accept an artifact mission. An agent can clear a blocker, but cannot approve. */
function withApproval(config: ImportPlan['config'], artifacts: { id: string }[]): ImportPlan['config'] {
  const ids = listFirstFew(artifacts.map(({ id }) => id));
  const note =
    `The rule that a person accepts the deliverables of ${ids}. In its place merge.requireApproval is on, ` +
    'so each merge waits for your approval. Turn it off once they are closed.';
  return {
    original: config?.original,
    settings: { ...config?.settings, 'merge.requireApproval': true },
    leftBehind: [...(config?.leftBehind ?? []), note],
    isUnchanged: false,
  };
}

async function planConfig(stateDir: string, isStateTheirs: boolean): Promise<ImportPlan['config']> {
  const file = join(stateDir, CONFIG_FILE);
  const original = await unlessMissing(readFile(file));
  if (!original) return undefined;
  const text = decodeText(original);
  const ours = asOurs(text, file);
  // An import that was cut short has replaced the state, kept this file, and not yet replaced it.
  const kept = await unlessMissing(readFile(join(originalsFolder(stateDir), CONFIG_FILE)));
  if (!isStateTheirs && !kept?.equals(original) && !isDshTowerConfig(text)) return undefined;
  // Without a setting there is nothing to convert, and there may be no JSON either.
  const isEmpty = isDeepStrictEqual(ours, {});
  const converted = isEmpty ? { settings: {}, leftBehind: [] } : convertSettings(text, file);
  return { ...converted, original, isUnchanged: isDeepStrictEqual(ours, converted.settings) };
}

function asOurs(text: string, file: string): Partial<Config> | undefined {
  try {
    return parseConfig(text, file);
  } catch {
    return undefined;
  }
}

/** Someone may have put dsh-tower's state back over ours, whose spare copy is then all that is left of it. */
async function assertNoRecordsOfOurs({ lastGoodFile }: Store): Promise<void> {
  const bytes = await unlessMissing(readFile(lastGoodFile));
  if (!bytes || Object.values(parseState(bytes, lastGoodFile).data.sequences).every((last) => last === 0)) {
    return;
  }
  throw new CodedError(
    'state-unsupported',
    `Tower has records of its own in ${lastGoodFile}, and they cannot be combined with dsh-tower's.`,
    {
      steps: [
        step("To go on with Tower's, restore the last good copy.", 'doctor', { restore: 'last-good' }),
        step("To go on with dsh-tower's, move that file away and import again.", 'import'),
      ],
    },
  );
}
