import { readFile, realpath, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { unlessMissing, writeAtomic } from '../../platform/files';
import { decodeText } from '../../platform/text';

/** The user's own additions to every DSH profile. */
export function patchFilePath(dshHome: string): string {
  return join(dshHome, 'cordis.patch.yml');
}

/** With LF line ends, and empty where there is no file. */
export async function readPatchFile(dshHome: string): Promise<string> {
  return decodeText(await bytesOf(patchFilePath(dshHome)));
}

/** The file keeps its line ends and its permissions, and stays a link if it is one. */
export async function editPatchFile(dshHome: string, edit: (text: string) => string): Promise<void> {
  const path = (await unlessMissing(realpath(patchFilePath(dshHome)))) ?? patchFilePath(dshHome);
  const bytes = await bytesOf(path);
  const edited = edit(decodeText(bytes));
  if (edited === decodeText(bytes)) return;
  const mode = (await unlessMissing(stat(path)))?.mode;
  await writeAtomic(path, bytes.includes('\r') ? edited.replaceAll('\n', '\r\n') : edited, { mode });
}

async function bytesOf(path: string): Promise<Buffer> {
  return (await unlessMissing(readFile(path))) ?? Buffer.alloc(0);
}
