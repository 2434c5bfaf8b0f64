import * as vscode from 'vscode';
import { messageOf } from '../platform/errors';
import { namesAgent } from '../tower/crew/choice';
import { storedKey } from './agents/stored-key';
import type { CommandId } from './contributions/commands';
import type { OpenRepository } from './repositories/open-repository';
import type { Workbench } from './workbench/workbench';

/** The ids that package.json gives the steps of the walkthrough `start`. */
type Step = 'agent' | 'mission' | 'worker' | 'merge' | 'scout';

/** Ticks each step of the walkthrough once the thing is done, whoever did it and by whichever way. */
export class Walkthrough {
  private readonly ticked = new Set<Step>();

  constructor(private readonly workbench: Workbench) {
    const look = (): void => void this.look().catch((error: unknown) => workbench.log(messageOf(error)));
    workbench.context.subscriptions.push(
      workbench.repositories.onDidChange(look),
      vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration('tower') && look()),
    );
    look();
  }

  /** For what leaves no trace in a repository or in the settings. */
  async afterCommand(id: CommandId): Promise<void> {
    if (id === 'scout.openConsole' || id === 'scout.recordBaseline') this.tick('scout');
    if (id === 'tower.setUpDsh' && (await storedKey(this.workbench.context))) this.tick('agent');
  }

  private async look(): Promise<void> {
    const { all } = this.workbench.repositories;
    for (const step of all.flatMap(stepsDoneIn)) this.tick(step);
    if (this.ticked.has('agent')) return;
    const settings = vscode.workspace.getConfiguration('tower');
    if (settings.get('spawn.workerAgent') || settings.get('agents.acp.command')) this.tick('agent');
    for (const { tower, overview } of all) {
      if (overview && namesAgent(await tower.config(), 'worker')) this.tick('agent');
    }
  }

  /**
   * The editor listens for a step's context only from when a walkthrough is first shown, and overlooks one that
   * is true by then. Its command covers that. It stores the tick even where it rejects for not knowing the step yet.
   */
  private tick(step: Step): void {
    if (this.ticked.has(step)) return;
    this.ticked.add(step);
    const { executeCommand } = vscode.commands;
    void Promise.allSettled([
      executeCommand('setContext', `tower.walkthrough.${step}`, true),
      executeCommand('welcome.markStepComplete', `${this.workbench.context.extension.id}#start#${step}`),
    ]);
  }
}

function stepsDoneIn({ overview }: OpenRepository): Step[] {
  if (!overview) return [];
  const { missions, counts } = overview;
  const steps: Step[] = [];
  if (missions.length > 0) steps.push('mission');
  // Whoever has a worker has settled on an agent, or on working by hand.
  if (missions.some(({ agents }) => agents.some(({ role }) => role === 'worker'))) {
    steps.push('agent', 'worker');
  }
  if (counts.merged > 0) steps.push('merge');
  return steps;
}
