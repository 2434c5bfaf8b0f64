import * as vscode from 'vscode';
import * as z from 'zod';
import type { Disposable } from '../../platform/events';
import { readTextIfPresent } from '../../platform/files';
import { printable, tail } from '../../platform/text';
import type { Job } from '../../tower/worktrees/commands';
import { actionsFor } from '../missions/actions';
import type { PickedMission } from '../missions/pick';
import { missionLabel } from '../missions/wording';
import { clip, oneLine } from '../plain-text';
import { type Target, targetOf } from '../target';
import type { Workbench } from '../workbench';
import { contributed } from './manifest';
import { agentToFollow, describeMission, nextSteps } from './mission-page';
import { runFromPage, TowerPanel } from './tower-panel';
import type { MissionApi, MissionPage, Output } from './wire';

/** The whole of a log is one click away, in the Output view. */
const MOST_LOG_CHARS = 20_000;

const outputSchema = z.object({ entries: z.int().positive() });
const sendSchema = z.object({ target: z.unknown(), text: z.string(), interrupt: z.boolean() });

/** Answers the mission page, and tells it when the mission's transcripts and logs grow. */
export class MissionPanel {
  private readonly panel: TowerPanel<MissionApi>;
  private offered = new Set<string>();
  private watcher?: Disposable;

  constructor(private readonly workbench: Workbench) {
    this.panel = new TowerPanel<MissionApi>(workbench, 'mission', {
      mission: () => this.describe(),
      output: (params) => this.output(outputSchema.parse(params).entries),
      run: (params) => runFromPage(params, this.offered),
      more: (target) => this.offerAll(targetOf(target)),
      send: (params) => this.send(sendSchema.parse(params)),
    });
    const unwatch = (): void => {
      this.watcher?.dispose();
      this.watcher = undefined;
    };
    workbench.context.subscriptions.push(this.panel.left.on(unwatch), { dispose: unwatch });
  }

  show({ target, mission }: PickedMission, agent?: string): void {
    this.panel.show({ ...target, agent }, clip(missionLabel(mission), 32));
  }

  private async describe(): Promise<MissionPage> {
    const { target } = this.panel;
    const { checkout, missionId = '' } = target;
    const { tower } = await this.panel.repositoryOf(target);
    const [detail, config] = await Promise.all([tower.missionDetail(missionId), tower.config()]);
    // Once chosen it stays, so that a reviewer's start does not take away a message half written to the worker.
    target.agent = agentToFollow(detail, target.agent);
    if (target === this.panel.target && !this.watcher) {
      this.watcher = tower.watchOutput(missionId, () => this.panel.emit('output'));
      this.panel.emit('output');
    }
    const page = describeMission(detail, config);
    const remedies = [...page.requests, ...page.gates].flatMap(({ actions }) =>
      actions.map(({ name }) => name),
    );
    this.offered = new Set([...page.allowed, ...remedies, 'showCheckLog']);
    const actions = contributed(this.workbench.context, nextSteps(detail));
    return { ...page, target: { checkout, missionId }, agent: target.agent, actions };
  }

  private async output(most: number): Promise<Output> {
    const { target } = this.panel;
    const { missionId = '', agent } = target;
    const { tower } = await this.panel.repositoryOf(target);
    const read = async (job: Job): Promise<string | undefined> => {
      const log = await readTextIfPresent(tower.logFile(missionId, job));
      return log && printable(tail(log, MOST_LOG_CHARS));
    };
    const [all, setup, checks] = await Promise.all([
      agent ? tower.transcript(missionId, agent) : [],
      read('setup'),
      read('checks'),
    ]);
    const entries = all.slice(-most).map((entry) => ({ ...entry, text: printable(entry.text) }));
    return { agent, skipped: all.length - entries.length, entries, logs: { setup, checks } };
  }

  private async offerAll(target: Target): Promise<void> {
    const { tower } = await this.panel.repositoryOf(target);
    const detail = await tower.missionDetail(target.missionId ?? '');
    const names = actionsFor(detail).filter((name) => name !== 'openMission');
    const items = contributed(this.workbench.context, names).map(({ name, title, icon = 'blank' }) => ({
      name,
      label: `$(${icon}) ${title}`,
    }));
    const chosen = await vscode.window.showQuickPick(items, { placeHolder: missionLabel(detail.mission) });
    if (chosen) await vscode.commands.executeCommand(`tower.${chosen.name}`, target);
  }

  private async send({ target: named, text, interrupt }: z.infer<typeof sendSchema>): Promise<void> {
    const target = targetOf(named);
    const repository = await this.panel.repositoryOf(target);
    const subject = oneLine(clip(text.trim(), 80));
    await repository.run('send', { to: target.agent ?? '', subject, body: text, interrupt });
  }
}
