import type { Mission } from '../model/records';
import { fillTemplate } from '../model/templates';

/** Subjects that commit linters accept: the conventional form, and that of the commit with which undo brings work back. */
const CONVENTIONAL = /^(\w+(\([^)]*\))?!?:|Reapply) \S/;
const TRAILER = /^[\w-]+: /;

interface Wording {
  mission: Mission;
  base: string;
  /** The caller's message, or else `merge.message`. Empty for the default. */
  template: string;
}

/** Git's own subject is the one that commit linters exempt. */
export function mergeMessage(wording: Wording): string {
  return fill(wording, wording.template || "Merge branch '{branch}'\n\n{id}: {title}");
}

/** Where commits follow the conventional form and the title does not, a linter would accept only their subject. */
export function squashMessage(wording: Wording, firstCommitMessage = ''): string {
  if (wording.template) return fill(wording, wording.template);
  const [subject = ''] = firstCommitMessage.split('\n');
  const prefersCommit = CONVENTIONAL.test(subject) && !CONVENTIONAL.test(wording.mission.title);
  return withTrailer(prefersCommit ? subject : titleOf(wording.mission), wording.mission.id);
}

export function titleOf({ title }: Mission): string {
  return title.replace(/\s+/g, ' ');
}

function fill({ mission, base }: Wording, template: string): string {
  const { id, worktree, report } = mission;
  const values = { id, title: titleOf(mission), branch: worktree?.branch ?? '', base, report: report ?? '' };
  return withTrailer(fillTemplate(template, values).replaceAll('\0', '').replaceAll('\r\n', '\n').trim(), id);
}

/** Git reads trailers from the last paragraph only, so this one joins those that are there. */
function withTrailer(message: string, id: string): string {
  const [, ...body] = message.split('\n\n');
  const endsWithTrailers = body
    .at(-1)
    ?.split('\n')
    .every((line) => TRAILER.test(line));
  return `${message}${endsWithTrailers ? '\n' : '\n\n'}Tower-Mission: ${id}`;
}
