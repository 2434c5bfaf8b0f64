import { mkdir, readdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Confinement } from './confinement';
import { exists, isWithin, resolveLinks } from './files';

/** The same confinement in the form that the library needs: real paths, and nothing writable under a read-only one. */
export async function settlePaths(asked: Confinement): Promise<Confinement> {
  const real = async (paths: string[]): Promise<string[]> => [
    ...new Set(await Promise.all(paths.map(resolveLinks))),
  ];
  const [readOnly, hidden] = [await real(asked.readOnly), await real(asked.hidden)];
  let writable = (await real(asked.writable)).filter((path) => !readOnly.includes(path));
  // What cannot be made here cannot be written in the sandbox either, and the program says so if it matters.
  await Promise.all(writable.map((path) => mkdir(path, { recursive: true }).catch(() => undefined)));

  // In the library, a read-only folder overrules all that is inside it. So one that holds a writable place is
  // not listed. It is cut out of the writable folders around it.
  const holders = readOnly.filter((folder) => writable.some((path) => isWithin(folder, path)));
  for (const holder of holders) {
    writable = (await Promise.all(writable.map((folder) => without(folder, holder)))).flat();
  }
  return { ...asked, writable, hidden, readOnly: readOnly.filter((path) => !holders.includes(path)) };
}

/** The folders that make up `folder` apart from `hole`. */
async function without(folder: string, hole: string): Promise<string[]> {
  if (!isWithin(folder, hole)) return [folder];
  if (folder === hole) return [];
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  const inner = entries.filter((entry) => entry.isDirectory()).map(({ name }) => join(folder, name));
  return (await Promise.all(inner.map((each) => without(each, hole)))).flat();
}

/** Where bubblewrap will put an empty file or folder, to keep a read-only place from being made. */
export async function placeholdersFor({ writable, readOnly }: Confinement): Promise<string[]> {
  const firstMissing = async (path: string): Promise<string> =>
    (await exists(dirname(path))) ? path : firstMissing(dirname(path));
  const guarded = readOnly.filter((path) => writable.some((folder) => isWithin(folder, path)));
  const found = await Promise.all(
    guarded.map(async (path) => ((await exists(path)) ? [] : firstMissing(path))),
  );
  return found.flat();
}
