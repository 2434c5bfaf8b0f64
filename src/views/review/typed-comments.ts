import type * as vscode from 'vscode';
import type { Target } from '../ui/target';
import type { Draft } from './drafts';

export const CONTROLLER = 'tower.review';

/** A comment that was typed and not added. The editor tells no extension which file or line it is on. */
export interface Unadded {
  text: string;
  /** The mission whose diff was in front, if that is known. */
  owner?: Target;
  /** Its input box, which has closed if it is out of sight. */
  box: vscode.TextDocument;
  /** The person has sent it or left it out. */
  isSettled?: boolean;
}

const plain = (text: string): string => text.replaceAll('\r\n', '\n').trim();

/**
 * What is typed into comment boxes and not yet stored. The editor hands over a box's text only when its button is
 * pressed, but each box is also a document of the `comment` scheme. That may close when the box leaves the screen,
 * so the text is noted at each change.
 */
class TypedComments {
  /** The text of each draft that is being edited, by the draft's id. */
  private readonly edits = new Map<string, string>();
  /** The draft that each open edit box belongs to. */
  private readonly editBoxes = new Map<vscode.TextDocument, string>();
  /** By thread, since a thread gets a new box each time that it comes into sight. */
  private readonly unadded = new Map<string, Unadded>();

  note(box: vscode.TextDocument, owner?: Target): void {
    const { authority, path, query } = box.uri;
    const text = plain(box.getText());
    if (authority === CONTROLLER) {
      const thread = /"commentThreadId":"([^"]+)"/.exec(path + query)?.[1] ?? path;
      const earlier = this.unadded.get(thread);
      if (text) {
        const isSettled = earlier?.text === text && earlier.isSettled;
        this.unadded.set(thread, { text, box, owner: earlier?.owner ?? owner, isSettled });
      } else if (earlier?.box === box) this.unadded.delete(thread);
    } else if (!authority) {
      const id = this.editBoxes.get(box) ?? this.editThatReads(text);
      if (id === undefined) return;
      this.editBoxes.set(box, id);
      this.edits.set(id, text);
    }
  }

  closed(box: vscode.TextDocument): void {
    this.editBoxes.delete(box);
  }

  /** Gives the text that the box should start with. */
  startEdit(draft: Draft): string {
    const { text } = this.asEdited(draft);
    this.edits.delete(draft.id);
    this.edits.set(draft.id, plain(text));
    return text;
  }

  endEdit({ id }: Draft): void {
    this.edits.delete(id);
    for (const [box, owner] of this.editBoxes) if (owner === id) this.editBoxes.delete(box);
  }

  isEditing({ id }: Draft): boolean {
    return this.edits.has(id);
  }

  /** The draft as it reads on screen. An emptied box leaves the text as it was, as Save Comment does. */
  asEdited(draft: Draft): Draft {
    const text = this.edits.get(draft.id);
    return text ? { ...draft, text } : draft;
  }

  added(text: string): void {
    const [thread] = [...this.unadded].findLast(([, each]) => each.text === plain(text)) ?? [];
    if (thread) this.unadded.delete(thread);
  }

  unaddedIn({ checkout, missionId }: Target): Unadded[] {
    return [...this.unadded.values()].filter(
      ({ owner, isSettled }) =>
        !isSettled && (!owner || (owner.checkout === checkout && owner.missionId === missionId)),
    );
  }

  /** An edit box names neither its thread nor its comment, so it is known by the text that it starts with. */
  private editThatReads(text: string): string | undefined {
    const ids = [...this.edits].flatMap(([id, each]) => (text && each === text ? id : []));
    const inSight = new Set(this.editBoxes.values());
    return ids.findLast((id) => !inSight.has(id)) ?? ids.at(-1);
  }
}

/** One for the window, as the boxes are. */
export const typedComments = new TypedComments();
