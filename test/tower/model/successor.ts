import { Folder } from '../../support/repository';
import { editsIn } from './history';
import type { Turn } from './step';
import { type Mission, pathIn } from './world';

/** Opens the account of the mission that an undo made. It takes the place of the one that was undone. */
export function openSuccessor(successor: Pick<Mission, 'id' | 'worktree'>, { id, world }: Turn) {
  const { base, needs, edits } = world.accounts[id];
  for (const account of world.open.map((mission) => world.accounts[mission.id])) {
    account.needs = account.needs.map((dep) => (dep === id ? successor.id : dep));
  }
  // A merge that was under way comes back as plain changes to files, which are then the worker's to keep or discard.
  const tree = new Folder(successor.worktree.path);
  const restored = world
    .uncommittedIn(successor)
    .map(pathIn)
    .map((path) => [path, tree.has(path) ? tree.read(path) : undefined]);
  world.accounts[successor.id] = {
    base,
    needs,
    refusedFor: new Set(),
    edits: new Set([...edits, ...editsIn(Object.fromEntries(restored))]),
  };
}
