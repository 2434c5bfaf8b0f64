import * as vscode from 'vscode';
import * as z from 'zod';
import type { Target } from '../target';

const KEY = 'tower.review.showings';
const MOST_KEPT = 200;

const showingSchema = z.object({
  /** The title of its tab, which is all that the editor tells of a multi-file diff. */
  title: z.string(),
  checkout: z.string(),
  missionId: z.string(),
  commit: z.string(),
  /** It left out some of the commit's files. */
  isPartial: z.boolean().optional(),
});

export type Showing = z.infer<typeof showingSchema>;

const isShownIn = (tab: vscode.Tab | undefined, { title }: Showing): boolean =>
  tab?.label.startsWith(title) ?? false;

/** Remembers which commit each diff showed, through reloads, so that a verdict is for what was seen. */
export class Showings {
  constructor(private readonly memory: vscode.Memento) {}

  /** Newest first. */
  private get all(): Showing[] {
    return z.array(showingSchema).catch([]).parse(this.memory.get(KEY));
  }

  get active(): Showing | undefined {
    const tab = vscode.window.tabGroups.activeTabGroup.activeTab;
    return this.all.find((showing) => isShownIn(tab, showing));
  }

  /** The mission's diff that is in front, if any is, and then the others from the last opened. */
  of({ checkout, missionId }: Target): Showing[] {
    const { active, all } = this;
    return [...(active ? [active] : []), ...all].filter(
      (showing) => showing.checkout === checkout && showing.missionId === missionId,
    );
  }

  async record(showing: Showing): Promise<void> {
    const others = this.all.filter(({ title }) => title !== showing.title);
    await this.memory.update(KEY, [showing, ...others].slice(0, MOST_KEPT));
  }

  tabsOf(showing: Showing): vscode.Tab[] {
    return vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs).filter((tab) => isShownIn(tab, showing));
  }
}
