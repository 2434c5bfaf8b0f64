import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import { sleep, steadyTime, systemClock } from '../../platform/clock';
import type { Disposable } from '../../platform/events';
import { answers } from '../../platform/ports';
import { send } from '../../platform/process-tree';
import { addressOf, checkRun } from '../../tower/checks/run-command';
import { suggestCommands } from '../../tower/config/suggestions';
import { isUnderWay, latestRun, type RunRecord } from '../../tower/worktrees/run-record';
import { writeLauncher } from '../agents/tower-launcher';
import type { PickedMission } from '../missions/pick';
import type { OpenRepository } from '../repositories/open-repository';
import { showError } from '../ui/errors';
import { tell } from '../ui/notifications';
import { inert, oneLine } from '../ui/plain-text';
import { withText } from '../ui/questions';
import { askToRunUnconfined } from './sandbox-questions';

const { l10n } = vscode;

const LOOK_AGAIN_MS = 250;
const SLOW_START_MS = 30_000;
const SLOW_LOOK_MS = 2000;
const STOP_MS = 5000;

interface Run {
  terminal: vscode.Terminal;
  pid?: number;
  /** The mission's record from before this run, which replaces it once the command starts. */
  earlier?: RunRecord;
}

function keyOf({ checkout }: OpenRepository, id: string): string {
  return `${id} ${checkout}`;
}

/** A window in a browser goes without ending its terminals' processes, which would run on out of sight. */
function hangUp({ pid }: Run): void {
  if (pid && process.platform !== 'win32') send(pid, 'SIGHUP');
}

/** The terminals in which this window runs missions' work. Each runs `tower exec`, so both behave alike. */
export class RunTerminals implements Disposable {
  private readonly runs = new Map<string, Run>();
  private readonly starting = new Set<string>();
  private readonly closing = vscode.window.onDidCloseTerminal((closed) => {
    for (const [key, run] of this.runs) {
      if (run.terminal !== closed) continue;
      if (closed.exitStatus?.reason === vscode.TerminalExitReason.Shutdown) hangUp(run);
      this.runs.delete(key);
    }
  });

  constructor(private readonly context: vscode.ExtensionContext) {}

  async run(picked: PickedMission): Promise<void> {
    const key = keyOf(picked.repository, picked.mission.id);
    if (this.starting.has(key)) return;
    this.starting.add(key);
    try {
      await this.showOrStart(picked, key);
    } finally {
      this.starting.delete(key);
    }
  }

  has(repository: OpenRepository, id: string): boolean {
    return this.runs.has(keyOf(repository, id));
  }

  /** Closes the mission's terminal, and gives its command a moment to end. */
  async stop(repository: OpenRepository, id: string): Promise<void> {
    this.close(keyOf(repository, id));
    const deadline = steadyTime() + STOP_MS;
    while (steadyTime() < deadline && isUnderWay(await latestRun(repository.tower, id))) {
      await sleep(systemClock, LOOK_AGAIN_MS);
    }
  }

  dispose(): void {
    this.closing.dispose();
    this.runs.forEach(hangUp);
    this.runs.clear();
  }

  private close(key: string): void {
    this.runs.get(key)?.terminal.dispose();
    this.runs.delete(key);
  }

  private async showOrStart(picked: PickedMission, key: string): Promise<void> {
    const { repository, mission, target } = picked;
    const { tower, checkout } = repository;
    const { id, title, worktree } = mission;
    if (worktree?.setup === 'failed') {
      const text = l10n.t('The set-up of {0} failed, so its work cannot run.', id);
      tell('warning', text, ['showSetupLog', 'retrySetup'], target);
      return;
    }
    const own = this.runs.get(key);
    // Its command has not started yet.
    if (own && isDeepStrictEqual(await latestRun(tower, id), own.earlier)) {
      own.terminal.show(true);
      return;
    }
    const config = await tower.config();
    const { place, runningAs } = await checkRun(tower, config, mission);
    if (runningAs !== undefined) {
      own?.terminal.show(true);
      if (await answers(place.port)) await offerAddress(picked, place);
      else tell('info', l10n.t('{0} runs already, but nothing answers on port {1} yet.', id, place.port));
      return;
    }
    if (!config['worktrees.run'] && !(await askForCommand(repository))) return;
    if ((await askToRunUnconfined(repository)) === false) return;

    const earlier = await latestRun(tower, id);
    const shellPath = await writeLauncher(this.context);
    // A terminal that is left shows how the last run ended.
    this.close(key);
    const terminal = vscode.window.createTerminal({
      name: oneLine(`${l10n.t('Run {0}', id)} ${title}`),
      shellPath,
      shellArgs: ['-C', checkout, 'exec', id, '--hold'],
      // The editor resolves the relative paths in the output from here.
      cwd: place.path,
      iconPath: new vscode.ThemeIcon('play-circle'),
      // Otherwise the editor would start the command again, unasked, when it next opens.
      isTransient: true,
    });
    const run: Run = { terminal, earlier };
    void terminal.processId.then((pid) => (run.pid = pid));
    this.runs.set(key, run);
    terminal.show(true);
    this.awaitAddress(picked, place, () => this.runs.get(key) === run, run).catch((error: unknown) =>
      showError(error, target),
    );
  }

  private async awaitAddress(
    picked: PickedMission,
    place: { port: number },
    isOpen: () => boolean,
    { earlier }: Run,
  ): Promise<void> {
    const { id } = picked.mission;
    const slowAt = steadyTime() + SLOW_START_MS;
    let isSlow = false;
    while (isOpen()) {
      const latest = await latestRun(picked.repository.tower, id);
      if (await answers(place.port)) return offerAddress(picked, place);
      // The terminal says how it ended.
      if (!isUnderWay(latest) && !isDeepStrictEqual(latest, earlier)) return;
      if (!isSlow && steadyTime() > slowAt && isUnderWay(latest)) {
        isSlow = true;
        const text = l10n.t(
          '{0} runs, but nothing answers on port {1} yet. A server must listen on the port in TOWER_PORT.',
          id,
          place.port,
        );
        tell('info', text, ['openConfig'], picked.target);
      }
      await sleep(systemClock, steadyTime() > slowAt ? SLOW_LOOK_MS : LOOK_AGAIN_MS);
    }
  }
}

/** False where the person backs out. */
async function askForCommand(repository: OpenRepository): Promise<boolean> {
  const { checkout, tower } = repository;
  const key = 'worktrees.run';
  const { [key]: value } = await suggestCommands(checkout, tower.history);
  const prompt = l10n.t(
    "Which command runs a mission's work, such as a dev server? It gets its port in TOWER_PORT and PORT, and is kept as worktrees.run.",
  );
  await withText(['run', checkout], prompt, { value }, (text) =>
    repository.run('config', { key, value: text }),
  );
  return (await tower.config())[key] !== '';
}

async function offerAddress({ mission }: PickedMission, place: { port: number }): Promise<void> {
  const local = vscode.Uri.parse(addressOf(place));
  // In a remote window this forwards the port. `openExternal` does the same by itself, so it gets the local address.
  const address = (await vscode.env.asExternalUri(local)).toString(true);
  const [open, copy] = [l10n.t('Open in Browser'), l10n.t('Copy Address')];
  const text = inert(l10n.t('{0} runs at {1}', mission.id, address));
  void vscode.window.showInformationMessage(text, open, copy).then(async (chosen) => {
    if (chosen === open) await vscode.env.openExternal(local);
    if (chosen === copy) await vscode.env.clipboard.writeText(address);
  });
}
