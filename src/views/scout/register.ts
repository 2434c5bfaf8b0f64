import * as vscode from 'vscode';
import { onDemand } from '../../platform/on-demand';
import type { ScoutDispatcher } from '../../scout/dispatcher';
import type { Workbench } from '../workbench/workbench';

const CONSOLE_VIEW = 'scout.console';

export interface ScoutRegistration {
  dispatcher: () => Promise<ScoutDispatcher>;
  /** Force-stops the run. Wait for it before disposing the runtimes. */
  dispose: () => Promise<void>;
}

/** Registers Scout's commands. The rest of Scout is loaded by the first of them to run. */
export function registerScout(workbench: Workbench): ScoutRegistration {
  const load = onDemand(async () => (await import('./feature')).ScoutFeature.create(workbench));
  const newPanel = (): vscode.WebviewPanel =>
    vscode.window.createWebviewPanel(CONSOLE_VIEW, 'Scout', vscode.ViewColumn.Active);

  workbench.command('scout.openConsole', async () => (await load()).showConsole(newPanel));
  workbench.command('scout.recordBaseline', async () => {
    const feature = await load();
    feature.showConsole(newPanel);
    await feature.recordBaseline();
  });
  workbench.command('scout.editProfile', async () => (await load()).editProfile());
  workbench.command('scout.pause', async () => (await load()).halt('pause'));
  workbench.command('scout.forceStop', async () => (await load()).halt('force-stop'));
  workbench.panel(CONSOLE_VIEW, async (panel) => (await load()).restoreConsole(panel));
  return {
    dispatcher: async () => (await load()).scout,
    dispose: async () => (await load.ifLoaded())?.scout.dispose(),
  };
}
