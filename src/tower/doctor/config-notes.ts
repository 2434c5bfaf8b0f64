import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { entryAt } from '../../platform/files';
import { phrase } from '../../platform/phrase';
import { step } from '../../platform/remedy';
import { NOTHING_COMMITTED, parseCommitted, SHARED_FILE } from '../config/committed';
import { type Note, overruledNotes } from '../config/overruling';
import { ignoredAmong } from '../git/files';
import { committedAt, readLayers } from '../runtime/configuration';
import type { Context } from '../runtime/context';

/** Settings that do not count, though someone may believe so. What cannot be read is among the problems. */
export async function configNotes(context: Context): Promise<Note[]> {
  const searches = [readLayers(context).then(overruledNotes), uncommitted(context)];
  return (await Promise.all(searches.map((search) => search.catch(() => [])))).flat();
}

async function uncommitted(context: Context): Promise<Note[]> {
  const file = join(context.repository.checkout, SHARED_FILE);
  if (!(await entryAt(file))?.isFile()) return [];
  const working = await readFile(file)
    .then((bytes) => parseCommitted(bytes, file))
    .catch(() => undefined);
  if (isDeepStrictEqual(working, (await committedAt(context, 'HEAD')) ?? NOTHING_COMMITTED)) return [];
  const code = 'config-uncommitted';
  if ((await ignoredAmong(context.git, [SHARED_FILE])).length > 0) {
    const remedy = [step('Commit it on the base, after `git add --force .tower/config.json`.')];
    return [
      { code, detail: phrase('Git ignores .tower/config.json, so its settings do not count.'), remedy },
    ];
  }
  const detail = phrase('.tower/config.json has settings that are not committed, so they do not count.');
  return [{ code, detail, remedy: [step('Commit that file on the base.')] }];
}
