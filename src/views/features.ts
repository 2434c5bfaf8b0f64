import type * as vscode from 'vscode';
import { messageOf } from '../platform/errors';
import { registerAgents } from './agents/register';
import { registerRequests } from './agents/waiting-requests';
import { openManual } from './commands/manual';
import { runPlan } from './commands/run-plan';
import { registerCommands } from './commands/register';
import { COMMAND_IDS, type CommandId } from './contributions/commands';
import type { Responder } from './entry-points';
import { pickMission } from './missions/pick';
import { registerPages } from './pages/register';
import { registerPlanning } from './planning/register';
import { SourceControlTidier } from './repositories/source-control';
import { registerReview } from './review/register';
import type { RevisionFiles } from './review/revision-files';
import { registerScout, type ScoutRegistration } from './scout/register';
import { withLostRow } from './tree/lost-row';
import { registerTrees } from './tree/register';
import type { Trees } from './tree/row-tree';
import type { PanelType } from './ui/panels';
import { unfinished } from './ui/unfinished';
import { Walkthrough } from './walkthrough';
import { type Handler, runCommand } from './workbench/run-command';
import type { Restorer, Workbench } from './workbench/workbench';

interface Parts extends Pick<Workbench, 'context' | 'repositories' | 'runtimes'> {
  channel: vscode.LogOutputChannel;
  trees: Trees;
  files: RevisionFiles;
}

/** All that a person sees of Tower and Scout, behind the entry points that activation has registered. */
export interface Features extends Responder {
  scout: ScoutRegistration;
}

export function startFeatures({ channel, trees, files, ...parts }: Parts): Features {
  const handlers = new Map<CommandId, Handler>();
  const restorers = new Map<PanelType, Restorer>();
  const workbench: Workbench = {
    ...parts,
    log: (line) => channel.info(line),
    command: (id, handler) => void handlers.set(id, handler),
    panel: (type, restorer) => void restorers.set(type, restorer),
    pickMission: (argument, choice) => pickMission(parts.repositories, argument, choice),
    runPlan: (repository, missionIds) => runPlan(workbench, repository, missionIds),
  };

  unfinished.storeIn(parts.context.workspaceState);
  workbench.command('tower.showLog', () => channel.show());
  workbench.command('tower.openManual', () => openManual(parts.context));
  registerTrees(workbench, trees);
  registerCommands(workbench);
  registerPlanning(workbench);
  registerAgents(workbench);
  registerRequests(workbench);
  registerReview(workbench, files);
  registerPages(workbench);
  const scout = registerScout(workbench);
  const walkthrough = new Walkthrough(workbench);
  new SourceControlTidier(parts.context, parts.repositories, workbench.log)
    .start()
    .catch((error: unknown) => workbench.log(messageOf(error)));

  const unhandled = COMMAND_IDS.filter((id) => !handlers.has(id));
  if (unhandled.length > 0) throw new Error(`No feature handles ${unhandled.join(', ')}.`);
  return {
    run: (id, given) => {
      const args = withLostRow(trees, id, given);
      const run = async (): Promise<void> => {
        await handlers.get(id)?.(...args);
        await walkthrough.afterCommand(id);
      };
      return runCommand(id, run, args[0], workbench.log);
    },
    restore: async (type, panel, saved) => restorers.get(type)?.(panel, saved),
    scout,
  };
}
