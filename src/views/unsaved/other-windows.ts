import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { ExtensionContext } from 'vscode';
import * as z from 'zod';
import { namesIn, readTextIfPresent, writeAtomic } from '../../platform/files';
import { processRefSchema, stillRuns, thisProcess } from '../../platform/process-identity';

// A worktree opens in a window of its own, and the editor shows no window the tabs of another.
// So each window keeps a list of its unsaved files, for as long as it has any.

const listSchema = z.object({ window: processRefSchema, files: z.array(z.string()) });
const OWN_NAME = `${process.pid}.json`;

function folderOf({ globalStorageUri }: ExtensionContext): string {
  return join(globalStorageUri.fsPath, 'unsaved');
}

export async function listUnsaved(context: ExtensionContext, files: readonly string[]): Promise<void> {
  const list = join(folderOf(context), OWN_NAME);
  if (files.length === 0) return rm(list, { force: true });
  await mkdir(folderOf(context), { recursive: true });
  await writeAtomic(list, JSON.stringify({ window: thisProcess(), files }));
}

export async function unsavedElsewhere(context: ExtensionContext): Promise<string[]> {
  const folder = folderOf(context);
  const files: string[] = [];
  for (const name of (await namesIn(folder)).filter((each) => each.endsWith('.json') && each !== OWN_NAME)) {
    const list = await readList(join(folder, name)).catch(() => undefined);
    if (list && stillRuns(list.window)) files.push(...list.files);
    else if (list) await rm(join(folder, name), { force: true });
  }
  return files;
}

async function readList(file: string): Promise<z.infer<typeof listSchema>> {
  return listSchema.parse(JSON.parse((await readTextIfPresent(file)) ?? ''));
}
