import { editorState } from './stand-in-vscode';
import assert from 'node:assert/strict';
import type { Browser } from 'playwright-core';
import { ROOT } from '../../../scripts/toolchain/cache';
import { vsix } from '../../../scripts/toolchain/vsix';
import type { Runtimes } from '../../../src/agents/runtimes';
import { seekHosting } from '../../../src/bridge/hosting';
import { registerCrew } from '../../../src/views/commands/crew';
import type { Documents } from '../../../src/views/commands/documents';
import { registerLanding } from '../../../src/views/commands/landing';
import type { CommandId } from '../../../src/views/contributions/commands';
import { pickMission } from '../../../src/views/missions/pick';
import { registerPages } from '../../../src/views/pages/register';
import { registerMissionEditing } from '../../../src/views/planning/missions';
import { Repositories } from '../../../src/views/repositories/repositories';
import { registerScout } from '../../../src/views/scout/register';
import type { PanelType } from '../../../src/views/ui/panels';
import type { Handler } from '../../../src/views/workbench/run-command';
import type { Restorer, Workbench } from '../../../src/views/workbench/workbench';
import { seriousViolations } from '../../support/accessibility';
import { launchBrowser, PATIENCE_MS } from '../../support/editor-browser';
import { eventually, scratchFolder } from '../../support/scratch';
import { BarePanel } from './bare-panel';

interface Options {
  folder: string;
  settings?: Record<string, unknown>;
  /** Called at the start and after each reload. */
  runtimes: () => Partial<Runtimes>;
}

function memento() {
  const values = new Map<string, unknown>();
  return {
    values,
    get: (key: string, otherwise?: unknown) => values.get(key) ?? otherwise,
    update: async (key: string, value: unknown) => void values.set(key, value),
  };
}

/** The extension's real panels, their commands and a real Tower in this process, with the pages in bare Chromium. */
export class BareWindow {
  /** The commands that were run and that nothing here handles, each with its arguments. */
  readonly passedOn: unknown[][] = [];
  private readonly memory = { globalState: memento(), workspaceState: memento() };
  private readonly restorers = new Map<PanelType, Restorer>();
  private deactivate: () => Promise<void>;

  private constructor(
    private readonly browser: Browser,
    private readonly options: Options,
  ) {}

  static async open(options: Options) {
    vsix();
    Object.assign(editorState, { folders: [options.folder], settings: { ...options.settings } });
    const window = new BareWindow(await launchBrowser(), options);
    window.activate();
    return window;
  }

  run(command: CommandId, ...args: unknown[]) {
    return editorState.runCommand(command, ...args);
  }

  /** The page of a panel, once the extension has made that. */
  async page(type: PanelType) {
    const panel = await eventually(`the panel ${type}`, () => editorState.panels.get(type));
    if (!panel.page) {
      const page = await this.browser.newPage({ viewport: { width: 1100, height: 800 } });
      page.setDefaultTimeout(PATIENCE_MS);
      await panel.load(page);
    }
    return panel.page;
  }

  /** Fails on any serious violation that axe-core finds in the page as it is now, in any theme. */
  async assertAccessible(type: PanelType) {
    const panel = editorState.panels.get(type);
    for (const theme of ['light', 'high-contrast', 'dark'] as const) {
      await panel.setTheme(theme);
      assert.deepEqual(await seriousViolations(panel.page), [], theme);
    }
  }

  /** Whether the extension has put this value into the workspace's storage. */
  remembers(value: unknown) {
    return [...this.memory.workspaceState.values.values()].includes(value);
  }

  /** Ends the extension and starts it again. Its panels come back with what their pages had saved. */
  async reload() {
    const panels = [...editorState.panels] as [PanelType, BarePanel][];
    for (const [, { page }] of panels) await page?.close();
    await this.deactivate();
    this.activate();
    for (const [type, { title, saved }] of panels) {
      const panel = Object.assign(new BarePanel(title), { saved });
      await this.restorers.get(type)(panel as never, saved);
      editorState.panels.set(type, panel);
    }
  }

  async close() {
    await this.browser.close();
    await this.deactivate();
  }

  private activate() {
    const log = () => undefined;
    const runtimes = this.options.runtimes();
    const repositories = new Repositories(async (tower) => seekHosting({ tower, runtimes, log }), log);
    const handlers = new Map<string, Handler>();
    const subscriptions: { dispose(): void }[] = [];
    const workbench = {
      context: {
        ...this.memory,
        subscriptions,
        extensionUri: { fsPath: ROOT },
        globalStorageUri: { fsPath: scratchFolder('storage') },
      },
      log,
      runtimes,
      repositories,
      command: (id, handler) => handlers.set(id, handler),
      panel: (type, restorer) => this.restorers.set(type, restorer),
      pickMission: (argument, choice) => pickMission(repositories, argument, choice),
    } as unknown as Workbench;
    const documents = { follow() {} } as unknown as Documents;
    registerPages(workbench);
    registerMissionEditing(workbench);
    registerCrew(workbench, documents);
    registerLanding(workbench, documents);
    const scout = registerScout(workbench);

    editorState.runCommand = async (id, ...args) =>
      handlers.has(id) ? handlers.get(id)(...args) : this.passedOn.push([id, ...args]);
    this.deactivate = async () => {
      await Promise.all([scout.dispose(), repositories.dispose()]);
      await runtimes.dispose?.();
      for (const subscription of subscriptions) subscription.dispose();
    };
  }
}
