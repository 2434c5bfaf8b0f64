import * as vscode from 'vscode';
import * as z from 'zod';
import { Emitter } from '../../platform/events';
import { COMMAND_IDS } from '../contributions/commands';
import type { OpenRepository } from '../repositories/open-repository';
import { execute } from '../ui/commands';
import { type Handlers, PagePanel } from '../ui/page-panel';
import { type Target, targetOf } from '../ui/target';
import type { Requests } from '../ui/wire';
import type { Workbench } from '../workbench/workbench';
import type { PageEvent } from './wire';

const savedSchema = z.object({ target: z.unknown() });
const runSchema = z.object({ name: z.string(), target: z.unknown() });

/** The one tab of a page. It turns to whatever it is asked to show, and comes back after a reload. */
export class TowerPanel<Api extends Requests<Api>> {
  target: Target = {};
  /** Fires when the tab turns to another target, or closes. */
  readonly left = new Emitter();
  private page?: PagePanel<Api, PageEvent>;

  constructor(
    private readonly workbench: Workbench,
    private readonly name: 'mission' | 'board' | 'comparison',
    private readonly handlers: Handlers<Api>,
  ) {
    workbench.context.subscriptions.push(workbench.repositories.onDidChange(() => this.emit('state')));
    workbench.panel(`tower.${name}`, (panel, saved) => {
      // A restored tab wakes only when it is shown, by which time another may have been opened.
      this.page?.panel.dispose();
      this.target = targetOf(savedSchema.safeParse(saved).data?.target);
      this.adopt(panel);
    });
  }

  show(target: Target, title: string): void {
    const isAnother = target.checkout !== this.target.checkout || target.missionId !== this.target.missionId;
    this.left.emit();
    this.target = target;
    if (!this.page) {
      const options = { enableFindWidget: true };
      this.adopt(
        vscode.window.createWebviewPanel(`tower.${this.name}`, title, vscode.ViewColumn.Active, options),
      );
      return;
    }
    this.page.panel.title = title;
    this.page.panel.reveal();
    if (isAnother) this.emit('turned');
    this.emit('state');
  }

  emit(event: PageEvent): void {
    this.page?.emit(event);
  }

  async repositoryOf({ checkout }: Target): Promise<OpenRepository> {
    const all = await this.workbench.repositories.settled();
    const repository = all.find((each) => each.checkout === checkout);
    if (repository) return repository;
    throw new Error(vscode.l10n.t('The repository of this page is not open in a trusted workspace.'));
  }

  private adopt(panel: vscode.WebviewPanel): void {
    const { extensionUri } = this.workbench.context;
    panel.iconPath = vscode.Uri.joinPath(extensionUri, 'media', 'icon.png');
    this.page = new PagePanel<Api, PageEvent>(panel, {
      extensionUri,
      page: this.name,
      handlers: this.handlers,
    });
    panel.onDidDispose(() => {
      this.page = undefined;
      this.target = {};
      this.left.emit();
    });
  }
}

/** Runs the Tower command that a page asks for, which must be one of those that it was offered. */
export async function runFromPage(params: unknown, offered: readonly string[]): Promise<void> {
  const { name, target } = runSchema.parse(params);
  const id = COMMAND_IDS.find((each) => each === `tower.${name}`);
  if (!id || !offered.includes(name)) throw new Error(vscode.l10n.t('That action is no longer available.'));
  await execute(id, targetOf(target));
}
