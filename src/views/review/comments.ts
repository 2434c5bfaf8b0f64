import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import type { Log } from '../../platform/events';
import type { Review } from '../../tower/model/records';
import type { MissionSummary } from '../../tower/queries/overview';
import { isOpen } from '../../tower/rules/lifecycle';
import type { OpenRepository } from '../repositories/open-repository';
import type { Repositories } from '../repositories/repositories';
import { tell } from '../ui/notifications';
import { inert } from '../ui/plain-text';
import { type Draft, type Drafts, draftsIn } from './drafts';
import { quoteOf } from './follow-lines';
import type { OpenedDiffs } from './opened-diffs';
import { placeComments } from './placed-comments';
import { type Revision, revisionAt, uriOf } from './revision';
import { CONTROLLER, typedComments } from './typed-comments';

const { l10n, CommentMode } = vscode;

/** Its body is a plain string, which the editor shows as text. The editor writes an edit back into it. */
export class DraftComment implements vscode.Comment {
  readonly author = { name: l10n.t('You') };
  readonly label = l10n.t('Draft');
  readonly contextValue = 'draft';
  body: string;
  mode = CommentMode.Preview;

  constructor(
    readonly store: Drafts,
    readonly draft: Draft,
  ) {
    this.body = draft.text;
  }
}

interface Wanted {
  uri: vscode.Uri;
  range: vscode.Range;
  label: string;
  comment: vscode.Comment;
}

/** The comment threads in the diffs of open missions. */
export class Comments implements vscode.Disposable {
  private readonly controller = vscode.comments.createCommentController(CONTROLLER, l10n.t('Tower Review'));
  /** A key changes whenever its comment or its place does. */
  private readonly threads = new Map<string, vscode.CommentThread>();
  private readonly toldDamage = new Set<string>();
  private refreshing: Promise<unknown> = Promise.resolve();
  private nextRefresh?: Promise<void>;

  constructor(
    private readonly repositories: Repositories,
    private readonly openedDiffs: OpenedDiffs,
    private readonly log: Log,
  ) {
    this.controller.options = { placeHolder: l10n.t('What should change here?') };
    this.controller.commentingRangeProvider = {
      provideCommentingRanges: async ({ uri, lineCount }) => {
        const revision = revisionAt(uri);
        if (revision) await repositories.settled();
        return revision && this.openRepositoryOf(revision) ? [new vscode.Range(0, 0, lineCount - 1, 0)] : [];
      },
    };
  }

  draftsIn(repository: OpenRepository): Drafts {
    return draftsIn(repository, (damage) => {
      if (this.toldDamage.has(damage)) return;
      this.toldDamage.add(damage);
      this.log(damage);
      tell('warning', damage);
    });
  }

  async add({ thread, text }: vscode.CommentReply): Promise<void> {
    const revision = revisionAt(thread.uri);
    const repository = revision && this.openRepositoryOf(revision);
    if (!repository) throw new Error(l10n.t('This mission is closed, so it takes no comment: {0}', text));
    if (!text.trim()) return;
    const { checkout, ...place } = revision;
    // The lines of a description are none of the file's.
    const range = revision.details ? undefined : thread.range;
    const document = await vscode.workspace.openTextDocument(thread.uri);
    await this.draftsIn(repository).save({
      id: randomUUID(),
      ...place,
      ...(range && { line: range.start.line + 1, endLine: range.end.line + 1 }),
      quote: range ? quoteOf(document.lineAt(Math.min(range.start.line, document.lineCount - 1)).text) : '',
      text: text.trim(),
      at: new Date().toISOString(),
    });
    typedComments.added(text);
    // A reply to a review is a draft of its own, and leaves that thread as it is.
    if (thread.comments.length === 0) thread.dispose();
    await this.refresh();
  }

  edit(comment: DraftComment): void {
    this.redraw(comment, CommentMode.Editing, typedComments.startEdit(comment.draft));
  }

  endEdit({ draft }: DraftComment): void {
    typedComments.endEdit(draft);
    for (const comment of this.draftComments()) {
      if (comment.draft.id === draft.id) this.redraw(comment, CommentMode.Preview, draft.text);
    }
  }

  /** The editor may forget an unsaved edit that leaves the screen. Its next box starts from the comment's body. */
  keepEdits(): void {
    for (const comment of this.draftComments()) {
      const { text } = typedComments.asEdited(comment.draft);
      if (text !== comment.body) this.redraw(comment, comment.mode, text);
    }
  }

  async save(comment: DraftComment): Promise<void> {
    const text = comment.body.trim();
    if (text) await comment.store.save({ ...comment.draft, text });
    this.endEdit(comment);
    await this.refresh();
  }

  async remove({ store, draft }: DraftComment): Promise<void> {
    await store.remove([draft]);
    typedComments.endEdit(draft);
    await this.refresh();
  }

  /** Brings the threads in line with what is stored. Calls that come while it is at work share one more pass. */
  refresh(): Promise<void> {
    if (!this.nextRefresh) {
      this.nextRefresh = this.refreshing.then(() => {
        this.nextRefresh = undefined;
        return this.update();
      });
      this.refreshing = this.nextRefresh.catch(() => undefined);
    }
    return this.nextRefresh;
  }

  dispose(): void {
    this.controller.dispose();
  }

  /** A thread that has not changed is left alone, edits and all. */
  private async update(): Promise<void> {
    const found = await Promise.all(this.repositories.all.map((each) => this.wantedIn(each)));
    const wanted = new Map(found.flat());
    for (const [key, thread] of this.threads) {
      if (wanted.has(key)) continue;
      thread.dispose();
      this.threads.delete(key);
    }
    for (const [key, each] of wanted) if (!this.threads.has(key)) this.threads.set(key, this.show(each));
  }

  private show({ uri, range, label, comment }: Wanted): vscode.CommentThread {
    const isDraft = comment instanceof DraftComment;
    // An unsaved edit goes on in the diff of a newer commit.
    if (isDraft && typedComments.isEditing(comment.draft)) {
      comment.mode = CommentMode.Editing;
      comment.body = typedComments.startEdit(comment.draft);
    }
    const thread = this.controller.createCommentThread(uri, range, [comment]);
    thread.canReply = !isDraft;
    thread.label = label;
    thread.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
    return thread;
  }

  private draftComments(): DraftComment[] {
    return [...this.threads.values()].flatMap(({ comments }) =>
      comments.filter((comment) => comment instanceof DraftComment),
    );
  }

  private redraw(comment: DraftComment, mode: vscode.CommentMode, body: string): void {
    Object.assign(comment, { mode, body });
    const thread = [...this.threads.values()].find(({ comments }) => comments.includes(comment));
    if (thread) thread.comments = [comment];
  }

  private async wantedIn(repository: OpenRepository): Promise<[string, Wanted][]> {
    const { checkout, tower } = repository;
    const store = this.draftsIn(repository);
    const drafts = await store.list();
    const open = vscode.workspace.textDocuments
      .flatMap(({ uri }) => revisionAt(uri) ?? [])
      .filter((revision) => revision.checkout === checkout);
    const wanted: [string, Wanted][] = [];
    for (const summary of openMissionsOf(repository)) {
      const missionId = summary.mission.id;
      const isOwn = (each: { missionId: string }): boolean => each.missionId === missionId;
      // The editor keeps a document open long after its diff has closed.
      const tips = this.openedDiffs.inTabs({ checkout, missionId }).map(({ commit }) => commit);
      const inTabs = open
        .filter(isOwn)
        .filter(({ left, commit = '' }) => (left ? tips.length > 0 : tips.includes(commit)));
      const placed = await placeComments(tower.history, summary, drafts.filter(isOwn), inTabs);
      for (const { place, label, source } of placed) {
        const { line = 1, endLine = line } = place;
        const uri = uriOf({ ...place, checkout, missionId });
        const range = new vscode.Range((line || 1) - 1, 0, (endLine || 1) - 1, 0);
        const [identity, comment] =
          'draft' in source
            ? [source.draft, new DraftComment(store, source.draft)]
            : [[source.review.id, source.index], sentComment(source.review, source.index)];
        wanted.push([
          JSON.stringify([identity, uri.query, line, endLine, label]),
          { uri, range, label, comment },
        ]);
      }
    }
    return wanted;
  }

  private openRepositoryOf({ checkout, missionId }: Revision): OpenRepository | undefined {
    return this.repositories.all.find(
      (repository) =>
        repository.checkout === checkout &&
        openMissionsOf(repository).some(({ mission }) => mission.id === missionId),
    );
  }
}

/** A typing mistake in the configuration must not take away a comment that is being written. */
function openMissionsOf({ lastOverview }: OpenRepository): MissionSummary[] {
  return lastOverview?.missions.filter(({ mission }) => isOpen(mission)) ?? [];
}

function sentComment({ byPerson, reviewer, findings }: Review, index: number): vscode.Comment {
  const author = { name: byPerson ? l10n.t('You') : reviewer };
  return { author, body: inert(findings[index]?.text ?? ''), mode: CommentMode.Preview };
}
