import { randomUUID } from 'node:crypto';
import pLimit from 'p-limit';
import * as vscode from 'vscode';
import type { Log } from '../../platform/events';
import { clip } from '../../platform/text';
import type { MissionSummary } from '../../tower/queries/overview';
import { isOpen } from '../../tower/rules/lifecycle';
import type { OpenRepository } from '../repositories/open-repository';
import type { Repositories } from '../repositories/repositories';
import { tell } from '../ui/notifications';
import { inert } from '../ui/plain-text';
import { asReviewed, lastReviewOf } from './comparison';
import { type Draft, type Drafts, draftsIn } from './drafts';
import { type Revision, revisionAt, uriOf } from './revision';

const { l10n } = vscode;

const MOST_QUOTED = 200;

/** Its body is a plain string, which the editor shows as text. The editor writes an edit back into it. */
export class DraftComment implements vscode.Comment {
  readonly author = { name: l10n.t('You') };
  readonly label = l10n.t('Draft');
  readonly contextValue = 'draft';
  body: string;
  mode = vscode.CommentMode.Preview;

  constructor(
    readonly store: Drafts,
    readonly draft: Draft,
  ) {
    this.body = draft.text;
  }
}

interface Placed {
  /** Changes whenever the comment does. */
  key: string;
  revision: Revision;
  line?: number;
  endLine?: number;
  comment: vscode.Comment;
}

/** The comments in the diffs of open missions: the drafts, and what the last review said. */
export class Comments implements vscode.Disposable {
  private readonly controller = vscode.comments.createCommentController(
    'tower.review',
    l10n.t('Tower Review'),
  );
  private readonly threads = new Map<string, vscode.CommentThread>();
  private readonly inTurn = pLimit(1);
  private readonly toldDamage = new Set<string>();

  constructor(
    private readonly repositories: Repositories,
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
    const { range } = thread;
    const document = await vscode.workspace.openTextDocument(thread.uri);
    await this.draftsIn(repository).save({
      id: randomUUID(),
      ...place,
      ...(range && { line: range.start.line + 1, endLine: range.end.line + 1 }),
      quote: range ? clip(document.lineAt(range.start.line).text.trim(), MOST_QUOTED) : '',
      text: text.trim(),
      at: new Date().toISOString(),
    });
    // A reply to the last review is a draft of its own, and leaves that thread as it is.
    if (thread.comments.length === 0) thread.dispose();
    await this.refresh();
  }

  setMode(comment: DraftComment, mode: vscode.CommentMode): void {
    comment.mode = mode;
    comment.body = comment.draft.text;
    const thread = [...this.threads.values()].find(({ comments }) => comments.includes(comment));
    if (thread) thread.comments = [comment];
  }

  async save(comment: DraftComment): Promise<void> {
    const text = comment.body.trim();
    if (text) await comment.store.save({ ...comment.draft, text });
    this.setMode(comment, vscode.CommentMode.Preview);
    await this.refresh();
  }

  async remove({ store, draft }: DraftComment): Promise<void> {
    await store.remove([draft]);
    await this.refresh();
  }

  /** Brings the threads in line with what is stored. One that has not changed is left alone, edits and all. */
  refresh(): Promise<void> {
    return this.inTurn(async () => {
      const wanted = (await Promise.all(this.repositories.all.map((each) => this.placedIn(each)))).flat();
      const keys = new Set(wanted.map(({ key }) => key));
      for (const [key, thread] of this.threads) {
        if (keys.has(key)) continue;
        thread.dispose();
        this.threads.delete(key);
      }
      for (const placed of wanted) if (!this.threads.has(placed.key)) this.show(placed);
    });
  }

  dispose(): void {
    this.controller.dispose();
  }

  private show({ key, revision, line, endLine = line, comment }: Placed): void {
    const range = new vscode.Range((line || 1) - 1, 0, (endLine || 1) - 1, 0);
    const thread = this.controller.createCommentThread(uriOf(revision), range, [comment]);
    thread.canReply = !(comment instanceof DraftComment);
    thread.label =
      comment instanceof DraftComment ? l10n.t('Request Changes sends this') : l10n.t('From the last review');
    thread.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
    this.threads.set(key, thread);
  }

  private async placedIn(repository: OpenRepository): Promise<Placed[]> {
    const { checkout } = repository;
    const open = openMissionsOf(repository);
    const store = this.draftsIn(repository);
    const drafts = (await store.list())
      .filter(({ missionId }) => open.some(({ mission }) => mission.id === missionId))
      .map((draft) => ({
        ...draft,
        key: JSON.stringify(draft),
        revision: { ...draft, checkout },
        comment: new DraftComment(store, draft),
      }));
    const said = await Promise.all(open.map((summary) => lastSaid(repository, summary)));
    return [...drafts, ...said.flat()];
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

/** These lie on the left side of the changes since that review, beside whatever answers them. */
async function lastSaid(
  { checkout, tower }: OpenRepository,
  { reviews, range }: MissionSummary,
): Promise<Placed[]> {
  const review = lastReviewOf(reviews);
  if (!review?.findings.some(({ file }) => file)) return [];
  const { id, missionId, findings } = review;
  const commit = range
    ? await asReviewed(tower.history, review.commit, range).catch(() => review.commit)
    : review.commit;
  const author = { name: review.byPerson ? l10n.t('You') : review.reviewer };
  return findings.flatMap(({ file: path, line, text }, index) => {
    if (!path) return [];
    const comment = { author, body: inert(text), mode: vscode.CommentMode.Preview };
    return {
      key: `${checkout} ${id} ${index} ${commit}`,
      revision: { checkout, missionId, path, commit },
      line,
      comment,
    };
  });
}
