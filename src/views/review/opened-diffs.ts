import * as vscode from 'vscode';
import * as z from 'zod';
import type { Target } from '../ui/target';

const KEY = 'tower.review.showings';
const MOST_KEPT = 200;

const openedDiffSchema = z.object({
  /** The title of its tab, which is all that the editor tells of a multi-file diff. */
  title: z.string(),
  checkout: z.string(),
  missionId: z.string(),
  commit: z.string(),
  /** See `Showing`. */
  whole: z.object({ before: z.string(), base: z.string() }).optional(),
});

export type OpenedDiff = z.infer<typeof openedDiffSchema>;

const isShownIn = (tab: vscode.Tab | undefined, { title }: OpenedDiff): boolean =>
  tab?.label.startsWith(title) ?? false;

/** Remembers which commit each diff showed, through reloads, so that a verdict is for what was seen. */
export class OpenedDiffs {
  constructor(private readonly memory: vscode.Memento) {}

  /** Newest first. */
  private get all(): OpenedDiff[] {
    return z.array(openedDiffSchema).catch([]).parse(this.memory.get(KEY));
  }

  get active(): OpenedDiff | undefined {
    const tab = vscode.window.tabGroups.activeTabGroup.activeTab;
    return this.all.find((opened) => isShownIn(tab, opened));
  }

  /** The mission's diff that is in front, if any is, and then the others from the last opened. */
  of({ checkout, missionId }: Target): OpenedDiff[] {
    const { active, all } = this;
    return [...(active ? [active] : []), ...all].filter(
      (opened) => opened.checkout === checkout && opened.missionId === missionId,
    );
  }

  inTabs(target: Target): OpenedDiff[] {
    return this.of(target).filter((opened) => this.tabsOf(opened).length > 0);
  }

  async record(opened: OpenedDiff): Promise<void> {
    const { all } = this;
    // What was seen once stays seen.
    const earlier = all.find(({ title, checkout }) => title === opened.title && checkout === opened.checkout);
    const others = all.filter((each) => each !== earlier);
    await this.memory.update(KEY, [{ ...earlier, ...opened }, ...others].slice(0, MOST_KEPT));
  }

  tabsOf(opened: OpenedDiff): vscode.Tab[] {
    return vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs).filter((tab) => isShownIn(tab, opened));
  }
}
