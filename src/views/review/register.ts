import * as vscode from 'vscode';
import { messageOf } from '../../platform/errors';
import { isOpen } from '../../tower/rules/lifecycle';
import type { CommandId, MissionCommand } from '../contributions/commands';
import { APPLIES } from '../missions/actions';
import type { PickedMission } from '../missions/pick';
import { type Target, targetOf } from '../ui/target';
import type { Workbench } from '../workbench/workbench';
import { Comments, DraftComment } from './comments';
import { OpenedDiffs } from './opened-diffs';
import { Problems } from './problems';
import { isInWorktree, revisionAt } from './revision';
import type { RevisionFiles } from './revision-files';
import { showChanges } from './show-changes';
import { typedComments } from './typed-comments';
import { Verdicts } from './verdicts';

const { l10n, window, workspace } = vscode;

export function registerReview(workbench: Workbench, files: RevisionFiles): void {
  const { context, repositories, log } = workbench;
  const openedDiffs = new OpenedDiffs(context.workspaceState);
  const comments = new Comments(repositories, openedDiffs, log);
  const problems = new Problems(repositories);
  const verdicts = new Verdicts(openedDiffs, comments);

  const markActiveDiff = (): void => {
    const { active } = openedDiffs;
    const summary = repositories.all
      .find(({ checkout }) => checkout === active?.checkout)
      ?.overview?.missions.find(({ mission }) => mission.id === active?.missionId);
    const round = summary && isOpen(summary.mission) && (summary.reviews.length > 0 ? 'again' : 'first');
    void vscode.commands.executeCommand('setContext', 'tower.reviewing', round);
  };
  const rereadWorktrees = (): void =>
    files.reread(workspace.textDocuments.map(({ uri }) => uri).filter(isInWorktree));
  const refresh = (): void => {
    rereadWorktrees();
    markActiveDiff();
    Promise.all([comments.refresh(), problems.refresh()]).catch((error: unknown) => log(messageOf(error)));
  };
  // A comment has a place in each diff that is open.
  const placeComments = (): void => void comments.refresh().catch((error: unknown) => log(messageOf(error)));
  refresh();
  context.subscriptions.push(
    ...watchTyping(openedDiffs, comments),
    workspace.onDidOpenTextDocument(({ uri }) => revisionAt(uri) && placeComments()),
    window.tabGroups.onDidChangeTabs(
      ({ opened, closed }) => opened.length + closed.length > 0 && placeComments(),
    ),
    comments,
    problems,
    repositories.onDidChange(refresh),
    // Another window may have written drafts meanwhile.
    window.onDidChangeWindowState(({ focused }) => focused && refresh()),
    workspace.onDidSaveTextDocument(rereadWorktrees),
    window.tabGroups.onDidChangeTabs(markActiveDiff),
    window.tabGroups.onDidChangeTabGroups(markActiveDiff),
  );

  /** Without a mission in its argument, a command is for the diff that is in front. */
  const reviewCommand = (
    name: MissionCommand,
    placeholder: string,
    run: (mission: PickedMission, target: Target) => Promise<unknown>,
  ): void =>
    workbench.command(`tower.${name}`, async (argument) => {
      const named = targetOf(argument);
      const target =
        named.missionId || name === 'showChanges' ? named : targetOf(openedDiffs.active ?? named);
      const mission = await workbench.pickMission(target, { placeholder, filter: APPLIES[name] });
      refresh();
      if (mission) await run(mission, target);
    });
  reviewCommand('showChanges', l10n.t('Show the changes of which mission?'), (mission, target) =>
    showChanges(openedDiffs, mission, { files: target.files }),
  );
  reviewCommand('showChangesSinceReview', l10n.t('Show what is new in which mission?'), (mission) =>
    showChanges(openedDiffs, mission, { sinceReview: true }),
  );
  reviewCommand('approve', l10n.t('Approve which mission?'), (mission) => verdicts.approve(mission));
  reviewCommand('requestChanges', l10n.t('Request changes to which mission?'), (mission) =>
    verdicts.requestChanges(mission),
  );
  registerCommentCommands(workbench, comments);
}

function watchTyping(openedDiffs: OpenedDiffs, comments: Comments): vscode.Disposable[] {
  const note = (document: vscode.TextDocument): void => {
    if (document.uri.scheme !== 'comment') return;
    const file = window.activeTextEditor?.document.uri;
    typedComments.note(document, openedDiffs.active ?? (file && revisionAt(file)));
  };
  workspace.textDocuments.forEach(note);
  return [
    workspace.onDidOpenTextDocument(note),
    workspace.onDidChangeTextDocument(({ document }) => note(document)),
    workspace.onDidCloseTextDocument((document) => {
      typedComments.closed(document);
      if (document.uri.scheme === 'comment') comments.keepEdits();
    }),
    window.tabGroups.onDidChangeTabs(() => comments.keepEdits()),
  ];
}

function registerCommentCommands({ command }: Workbench, comments: Comments): void {
  const onDraft = (id: CommandId, run: (comment: DraftComment) => unknown): void =>
    command(id, (comment) => comment instanceof DraftComment && run(comment));
  command('tower.addComment', (reply) => isReply(reply) && comments.add(reply));
  onDraft('tower.editComment', (comment) => comments.edit(comment));
  onDraft('tower.cancelCommentEdit', (comment) => comments.endEdit(comment));
  onDraft('tower.saveComment', (comment) => comments.save(comment));
  onDraft('tower.deleteComment', (comment) => comments.remove(comment));
}

function isReply(argument: unknown): argument is vscode.CommentReply {
  return typeof argument === 'object' && argument !== null && 'thread' in argument;
}
