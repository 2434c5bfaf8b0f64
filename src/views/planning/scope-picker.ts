import * as vscode from 'vscode';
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

const { l10n } = vscode;
const MOST_SUGGESTED = 100;

interface Choice extends vscode.QuickPickItem {
  does: 'finish' | 'nothing' | { toggle: string };
}

interface ScopeQuestion {
  title: string;
  /** The tracked files of the base. */
  files: readonly string[];
  scope: readonly string[];
  /** Offers to finish with no scope at all, which makes a survey. */
  allowSurvey?: boolean;
}

/** Builds a scope one folder or glob at a time, and shows how many files each one matches. */
export function pickScope(question: ScopeQuestion): Promise<string[] | undefined> {
  const choices = new ScopeChoices(question);
  const picker = vscode.window.createQuickPick<Choice>();
  picker.title = question.title;
  picker.placeholder = l10n.t(
    'Which files may change? Pick or type a folder, a file or a glob. !glob excludes.',
  );
  picker.ignoreFocusOut = true;
  const draw = (): void => void (picker.items = choices.list(picker.value));

  return new Promise((resolve) => {
    picker.onDidChangeValue(draw);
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
      if (!choices.scope.delete(does.toggle)) choices.scope.add(does.toggle);
      picker.value = '';
      draw();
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
  readonly scope: Set<string>;
  /** How many files lie under each folder, and 1 for each file. */
  private readonly sizes = new Map<string, number>();
  private readonly files: Set<string>;

  constructor(private readonly question: ScopeQuestion) {
    this.scope = new Set(question.scope);
    this.files = new Set(question.files);
    for (const path of question.files.flatMap(ancestry)) {
      this.sizes.set(path, (this.sizes.get(path) ?? 0) + 1);
    }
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
    const rest = this.suggestions((path) => path.split('/').length <= 2);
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
