// What happens without Tower, with plain files and git. Each action says what it did, for the trail.
import { existsSync } from 'node:fs';
import { Folder } from '../../support/repository';
import { editsIn } from './history';
import { rollSettings, STRATEGIES } from './settings';
import type { Turn } from './step';
import { isConflict, pathIn, withId } from './world';

export const AREAS = ['a', 'b', 'c'];
const NAMES = ['1', '2', '3'];

/** Now and then outside the scope, in a file that breaks the check, or in one that the user is editing. */
export function editInWorktree({ id, mission, world, dice }: Turn) {
  const { worktree, scope } = mission;
  if (!worktree || !existsSync(worktree.path)) return 'no worktree';
  const tree = new Folder(worktree.path);
  const folder = dice.chance(95) ? scope[0] : 'stray';
  const name = dice.chance(10) ? dice.pick(['broken', 'mine']) : dice.pick(NAMES);
  // Conflicts come first, so that no marker is ever committed.
  const conflicts = world.uncommittedIn(mission).filter(isConflict).map(pathIn);
  // A dependency that came from overlap holds only if both change the same file, which chance alone seldom gives.
  const theirs = mission.orderDeps.flatMap((dep) =>
    Object.keys(world.branchOf(withId(world.missions, dep))?.work ?? {}),
  );
  const path = theirs.length > 0 && dice.chance(60) ? dice.pick(theirs) : `${folder}/${name}`;
  const paths = conflicts.length > 0 ? conflicts : [path];
  const files = Object.fromEntries(paths.map((each) => [each, world.newLine()]));
  for (const edit of editsIn(files)) world.accounts[id].edits.add(edit);
  if (dice.chance(60)) return `${tree.commit(files)} ${JSON.stringify(files)}`;
  tree.write(files);
  if (conflicts.length > 0) tree.git('add', ...conflicts);
  return `uncommitted ${JSON.stringify(files)}`;
}

/** Often in a file that the mission has changed, so that the two conflict. */
export function commitOnBase({ mission, world, dice }: Turn) {
  const base = world.baseOf(mission);
  const contested = Object.keys(world.branchOf(mission)?.work ?? {}).filter((path) => /^.\/\d$/.test(path));
  const anywhere = `${dice.pick([...AREAS, 'user'])}/${dice.pick(NAMES)}`;
  const path = contested.length > 0 && dice.chance(60) ? dice.pick(contested) : anywhere;
  world.user.commit(base, { [path]: world.newLine() });
  return `${base.name} is at ${base.tip}, with ${path}`;
}

/** The first commit is shared by both bases, and stays. */
export function canRewriteBase({ mission, world }: Turn) {
  return world.history.lineOf(world.baseOf(mission).tip).length > 1;
}

/** Drops one of the last few commits, whether the user made it or Tower did. */
export function rewriteBase({ mission, world, dice }: Turn) {
  const { history, user } = world;
  const base = world.baseOf(mission);
  const recent = history.lineOf(base.tip).slice(0, -1).slice(0, 3);
  const how = dice.pick(['amend', 'reset', 'rebase']);
  const dropped = how === 'amend' ? base.tip : dice.pick(how === 'reset' ? recent : recent.slice(-2));
  const [parent] = history.parentsOf(dropped);
  if (how === 'amend') {
    const [path = 'user/1'] = Object.keys(history.change(parent, dropped));
    user.amend(base, { [path]: world.newLine() });
  } else if (how === 'reset') user.reset(base, parent);
  else user.rebaseWithout(base, dropped);
  return `${how} of ${dropped}; ${base.name} is at ${base.tip}`;
}

export function changeSettings({ world, dice }: Turn) {
  return world.configure(rollSettings(dice));
}

export function takeNextStrategy({ world }: Turn) {
  const { settings } = world;
  const strategy = STRATEGIES[(STRATEGIES.indexOf(settings.merge.strategy) + 1) % STRATEGIES.length];
  return world.configure({ ...settings, merge: { ...settings.merge, strategy } });
}

/** What the refusal of a mission on the other base offers. */
export function landAnywhere({ world }: Turn) {
  return world.configure({ ...world.settings, merge: { ...world.settings.merge, requireCheckout: false } });
}
