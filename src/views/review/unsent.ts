import * as vscode from 'vscode';
import { clip } from '../../platform/text';
import type { PickedMission } from '../missions/pick';
import { confirm } from '../ui/notifications';
import { inert } from '../ui/plain-text';
import { draftsIn } from './drafts';
import { typedComments, type Unadded } from './typed-comments';

const { l10n } = vscode;

export function quoteUnadded(comments: readonly Unadded[]): string {
  return comments.map(({ text }) => `“${clip(text, 300)}”`).join('\n');
}

/** Asks about the comments that were typed and not added. Gives those to include, or undefined to stop. */
export async function chooseUnadded(
  { target }: PickedMission,
  chosen: readonly Unadded[] = [],
): Promise<Unadded[] | undefined> {
  const all = typedComments.unaddedIn(target);
  const fresh = all.filter(({ text }) => !chosen.some((each) => each.text === text));
  if (fresh.length === 0) return all;
  const [include, leaveOut] = [l10n.t('Include'), l10n.t('Leave Out')];
  const advice = l10n.t(
    'It would go without its file and line. To keep those, cancel and press Add Review Comment.',
  );
  const answer = await vscode.window.showWarningMessage(
    l10n.t('Include what you typed and did not add as a comment?'),
    { modal: true, detail: inert(`${clip(quoteUnadded(fresh), 1800)}\n\n${advice}`) },
    include,
    leaveOut,
  );
  if (answer === include) return all;
  if (answer !== leaveOut) return undefined;
  for (const comment of fresh) comment.isSettled = true;
  return all.filter(({ isSettled }) => !isSettled);
}

/** Empties the boxes of comments that have been sent, so that nobody adds them again. */
export async function clearUnadded(comments: readonly Unadded[]): Promise<void> {
  const edit = new vscode.WorkspaceEdit();
  for (const comment of comments) {
    const { box } = comment;
    comment.isSettled = true;
    if (!box.isClosed) edit.delete(box.uri, new vscode.Range(0, 0, box.lineCount, 0));
  }
  if (edit.size > 0) await vscode.workspace.applyEdit(edit);
}

/** A draft that cannot be read may be about any mission, so the person decides. */
export async function mayLeaveOutDamaged({ repository }: PickedMission): Promise<boolean> {
  const damage: string[] = [];
  await draftsIn(repository, (each) => damage.push(each)).list();
  if (damage.length === 0) return true;
  const question = l10n.t('Go on without the comments that cannot be read?');
  return confirm(question, damage.join('\n'), l10n.t('Go On'));
}
