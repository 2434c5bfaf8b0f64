import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { createRepository, Folder } from '../../support/repository';
import { scratchFolder } from '../../support/scratch';
import type { TestForge } from './forges';

/** Gives the forge's empty repository its first commit. */
export function publishProject({ remoteUrl }: TestForge, files?: Record<string, string>) {
  createRepository(files).git('push', remoteUrl, 'main');
}

/** A fresh clone, as each member of the team has one. */
export function cloneOf({ remoteUrl }: TestForge, name = 'clone') {
  const parent = new Folder(scratchFolder());
  parent.git('clone', '--template=', remoteUrl, name);
  const clone = new Folder(join(parent.path, name));
  appendFileSync(
    join(clone.path, '.git/config'),
    `[user]\n\tname = ${name}\n\temail = ${name}@example.invalid\n`,
  );
  return clone;
}

/** The commit that a branch is at on the forge. Empty where there is no such branch. */
export function tipOnForge(clone: Folder, branch: string) {
  return clone.git('ls-remote', 'origin', `refs/heads/${branch}`).split('\t')[0];
}
