import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import * as z from 'zod';
import {
  ancestry,
  checkGlob,
  globTest,
  isExclusion,
  normalizeGlob,
  scopeTest,
} from '../../tower/rules/scope';
import { fileCount } from '../missions/wording';
import { oneLine } from '../ui/plain-text';
import { type Topic, unfinished } from '../ui/unfinished';

const { l10n } = vscode;
const MOST_SUGGESTED = 100;
const answerSchema = z.object({ scope: z.array(z.string()), typed: z.string() });

interface Choice extends vscode.QuickPickItem {
  does: 'finish' | 'start-over' | 'nothing' | { toggle: string };
}

interface ScopeQuestion {
  /** Until the caller forgets this topic, the picker opens as the person left it. */
  topic: Topic;
  title: string;
  /** The tracked files of the base. */
  files: readonly string[];
  scope: readonly string[];
  /** Offers to finish with no scope at all, which makes a survey. */
  allowSurvey?: boolean;
}

/** Builds a scope one folder or glob at a time, and shows how many files each one matches. */
export function pickScope(question: ScopeQuestion): Promise<string[] | undefined> {
  // Changes to one scope say nothing about another.
  const topic = [...question.topic, JSON.stringify(question.scope)];
  const kept = unfinished.get(topic, answerSchema);
  const choices = new ScopeChoices(question, kept?.scope);
  const picker = vscode.window.createQuickPick<Choice>();
  picker.title = question.title;
  picker.placeholder = l10n.t(
    'Which files may change? Pick or type a folder, a file or a glob. !glob excludes.',
  );
  picker.ignoreFocusOut = true;
  picker.value = kept?.typed ?? '';
  const draw = (): void => void (picker.items = choices.list(picker.value));
  const keepAndDraw = (): void => {
    unfinished.keep(topic, { scope: [...choices.scope], typed: picker.value });
    draw();
  };

  return new Promise((resolve) => {
    picker.onDidChangeValue(keepAndDraw);
    picker.onDidAccept(() => {
      // Enter can arrive before the list has caught up with the typing. Then the typed text is meant.
      const { does } = picker.items.find((item) => item === picker.selectedItems[0]) ??
        picker.items[0] ?? { does: 'nothing' };
      if (does === 'nothing') return;
      if (does === 'finish') {
        resolve([...choices.scope]);
        picker.hide();
        return;
      }
      if (does === 'start-over') choices.startOver();
      else if (!choices.scope.delete(does.toggle)) choices.scope.add(does.toggle);
      picker.value = '';
      keepAndDraw();
    });
    picker.onDidHide(() => {
      resolve(undefined);
      picker.dispose();
    });
    draw();
    picker.show();
  });
}

class ScopeChoices {
  scope: Set<string>;
  /** Whether it began with changes that the person made last time and did not use. */
  private isResumed: boolean;
  /** How many files lie under each folder, and 1 for each file. */
  private readonly sizes = new Map<string, number>();
  private readonly files: Set<string>;

  constructor(
    private readonly question: ScopeQuestion,
    kept = question.scope,
  ) {
    this.scope = new Set(kept);
    this.isResumed = !isDeepStrictEqual(this.scope, new Set(question.scope));
    this.files = new Set(question.files);
    for (const path of question.files.flatMap(ancestry)) {
      this.sizes.set(path, (this.sizes.get(path) ?? 0) + 1);
    }
  }

  startOver(): void {
    this.scope = new Set(this.question.scope);
    this.isResumed = false;
  }

  list(typed: string): Choice[] {
    const glob = normalizeGlob(typed);
    if (glob) {
      return [
        this.typed(glob),
        ...this.suggestions((path) => path !== glob && path.toLowerCase().includes(glob.toLowerCase())),
      ];
    }
    const chosen = [...this.scope].map((each) => this.entry(each));
    const startOver: Choice = {
      label: `$(discard) ${l10n.t('Start Over')}`,
      description: l10n.t('forget the changes that you left unused last time'),
      does: 'start-over',
    };
    const rest = [
      ...(this.isResumed ? [startOver] : []),
      ...this.suggestions((path) => path.split('/').length <= 2),
    ];
    if (chosen.some(({ does }) => typeof does === 'object' && !isExclusion(does.toggle))) {
      const total = fileCount(this.question.files.filter(scopeTest([...this.scope])).length);
      return [
        { label: `$(pass) ${l10n.t('Use This Scope')}`, description: total, does: 'finish' },
        ...chosen,
        ...rest,
      ];
    }
    const survey: Choice = {
      label: `$(search) ${l10n.t('Survey')}`,
      description: l10n.t('investigate and report, changing nothing'),
      does: 'finish',
    };
    return [
      ...chosen,
      this.entry('**'),
      ...(this.question.allowSurvey && chosen.length === 0 ? [survey] : []),
      ...rest,
    ];
  }

  private typed(glob: string): Choice {
    const problem = checkGlob(glob);
    return problem
      ? { label: `$(error) ${oneLine(problem)}`, alwaysShow: true, does: 'nothing' }
      : this.entry(glob);
  }

  private suggestions(test: (path: string) => boolean): Choice[] {
    const paths = [...this.sizes.keys()].filter((path) => !this.scope.has(path) && test(path));
    const folders = paths.filter((path) => !this.files.has(path));
    return [...folders, ...paths.filter((path) => this.files.has(path))]
      .slice(0, MOST_SUGGESTED)
      .map((path) => this.entry(path));
  }

  private entry(glob: string): Choice {
    const count = this.sizes.get(glob) ?? this.question.files.filter(globTest(glob.replace(/^!/, ''))).length;
    const kind = this.files.has(glob) ? 'file' : this.sizes.has(glob) ? 'folder' : 'filter';
    const matches = isExclusion(glob) ? l10n.t('excludes {0}', fileCount(count)) : fileCount(count);
    return {
      label: oneLine(glob),
      iconPath: new vscode.ThemeIcon(this.scope.has(glob) ? 'check' : kind),
      description: count > 0 ? matches : l10n.t('matches no file yet'),
      alwaysShow: true,
      does: { toggle: glob },
    };
  }
}
