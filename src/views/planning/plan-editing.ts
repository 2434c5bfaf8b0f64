import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import * as vscode from 'vscode';
import { stringify } from 'yaml';
import { messageOf } from '../../platform/errors';
import { readTextIfPresent, writeAtomic } from '../../platform/files';
import { unreadable } from '../../platform/input-file';
import { parseYaml } from '../../platform/yaml';
import { EDITOR } from '../../tower/model/callers';
import { missionDrafts } from '../../tower/operations/plan';
import type { Tower } from '../../tower/tower';
import { inert } from '../ui/plain-text';
import type { Plan } from './plan-picker';

/**
 * Opens the plan as YAML and goes on when its tab closes, as git does with a commit message.
 * Returns the plan unchanged where the person gives up on their edits.
 */
export async function editPlan(context: vscode.ExtensionContext, tower: Tower, drafts: Plan): Promise<Plan> {
  const path = join(context.globalStorageUri.fsPath, 'plans', randomUUID(), 'plan.yaml');
  const hint = vscode.l10n.t('Edit the plan, save it, and close this tab to go on.');
  await writeAtomic(path, `# ${hint}\n${stringify(drafts)}`);
  try {
    for (;;) {
      await showUntilClosed(vscode.Uri.file(path));
      try {
        const missions = readMissions((await readTextIfPresent(path)) ?? '');
        await tower.call('plan', { missions, dryRun: true }, EDITOR);
        return missionDrafts.parse(missions);
      } catch (error) {
        const [again, discard] = [vscode.l10n.t('Edit Again'), vscode.l10n.t('Discard My Edits')];
        if ((await vscode.window.showErrorMessage(inert(messageOf(error)), again, discard)) === discard) {
          return drafts;
        }
      }
    }
  } finally {
    await rm(dirname(path), { recursive: true, force: true });
  }
}

function readMissions(text: string): unknown {
  const document = parseYaml(text, (excess) => unreadable('The plan', `${excess}. Simplify it.`));
  const [error] = document.errors;
  if (error) throw error;
  return document.toJS();
}

async function showUntilClosed(file: vscode.Uri): Promise<void> {
  await vscode.window.showTextDocument(file, { preview: false });
  const isOpen = (): boolean =>
    vscode.window.tabGroups.all
      .flatMap(({ tabs }) => tabs)
      .some(({ input }) => input instanceof vscode.TabInputText && input.uri.fsPath === file.fsPath);
  await new Promise<void>((resolve) => {
    const listening = vscode.window.tabGroups.onDidChangeTabs(({ closed }) => {
      if (closed.length === 0 || isOpen()) return;
      listening.dispose();
      resolve();
    });
  });
}
