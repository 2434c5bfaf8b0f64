import * as vscode from 'vscode';
import * as z from 'zod';
import type { Disposable } from '../../platform/events';
import { readTextIfPresent } from '../../platform/files';
import { clip, headAndTail, printable } from '../../platform/text';
import type { MissionDetail } from '../../tower/queries/overview';
import type { CommandKind } from '../../tower/runtime/context';
import { actionsFor } from '../missions/actions';
import { serving } from '../missions/groups';
import type { PickedMission } from '../missions/pick';
import { missionLabel, subjectOf } from '../missions/wording';
import { describeCommand, execute } from '../ui/commands';
import { type Target, targetOf } from '../ui/target';
import type { Workbench } from '../workbench/workbench';
import { agentToFollow, describeMission, nextSteps } from './mission-page';
import { openMissionFile } from './open-file';
import { runFromPage, TowerPanel } from './tower-panel';
import { worded } from './transcript-items';
import type { MissionApi, MissionPage, Output } from './wire';

/** The whole of a log is one click away, in the Output view. */
const MOST_LOG_CHARS = 20_000;

const outputSchema = z.object({ entries: z.int().positive() });
const messageSchema = z.object({ target: z.unknown().transform(targetOf), text: z.string() });
const fileSchema = z.object({
  target: z.unknown().transform(targetOf),
  path: z.string(),
  line: z.int().positive().optional(),
});
const sendSchema = messageSchema.extend({ interrupt: z.boolean() });

function unsentKey({ checkout, agent }: Target): string {
  return `unsent ${JSON.stringify([checkout, agent])}`;
}

/** Answers the mission page, and tells it when the mission's transcripts and logs grow. */
export class MissionPanel {
  private readonly panel: TowerPanel<MissionApi>;
  /** The commands that the page may run. */
  private offered: string[] = [];
  private watcher?: Disposable;
  /** The agents that served at the last look. */
  private serving: string[] = [];

  constructor(private readonly workbench: Workbench) {
    this.panel = new TowerPanel<MissionApi>(workbench, 'mission', {
      mission: () => this.describe(),
      output: (params) => this.output(outputSchema.parse(params).entries),
      run: (params) => runFromPage(params, this.offered),
      more: (target) => this.offerAll(targetOf(target)),
      openFile: async (params) => {
        const { target, ...place } = fileSchema.parse(params);
        await openMissionFile(await this.panel.repositoryOf(target), target.missionId ?? '', place);
      },
      keepUnsent: async (params) => {
        const { target, text } = messageSchema.parse(params);
        await workbench.context.workspaceState.update(unsentKey(target), text || undefined);
      },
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
    const { tower, lastOverview } = await this.panel.repositoryOf(target);
    const [detail, config] = await Promise.all([tower.missionDetail(missionId), tower.config()]);
    target.agent = this.follow(detail, target);
    if (target === this.panel.target && !this.watcher) {
      this.watcher = tower.watchOutput(missionId, () => this.panel.emit('output'));
    }
    // The conversation also shows the state: which messages wait, and for what.
    this.panel.emit('output');
    const page = describeMission(detail, config, lastOverview?.base);
    const remedies = [...page.requests, ...page.gates].flatMap(({ actions }) =>
      actions.map(({ name }) => name),
    );
    this.offered = [...page.allowed, ...remedies, 'showCheckLog'];
    const actions = nextSteps(detail, config).map(describeCommand);
    return {
      ...page,
      target: { checkout, missionId },
      agent: target.agent,
      unsent: this.unsent(target),
      actions,
    };
  }

  /** The page stays with an agent until that one retires, and longer while a message to it is half written. */
  private follow(detail: MissionDetail, target: Target): string | undefined {
    const { agent = '' } = target;
    const served = this.serving;
    this.serving = serving(detail).map(({ name }) => name);
    const hasGone = served.includes(agent) && !this.serving.includes(agent) && !this.unsent(target);
    return agentToFollow(detail, hasGone ? undefined : agent);
  }

  private unsent(target: Target): string {
    return this.workbench.context.workspaceState.get(unsentKey(target), '');
  }

  private async output(most: number): Promise<Output> {
    const { target } = this.panel;
    const { missionId = '', agent } = target;
    const { tower } = await this.panel.repositoryOf(target);
    const read = async (kind: CommandKind): Promise<string | undefined> => {
      const log = await readTextIfPresent(tower.logFile(missionId, kind));
      return log && headAndTail(printable(log), MOST_LOG_CHARS);
    };
    const [{ items, hasEarlier }, setup, checks] = await Promise.all([
      agent ? tower.conversation(missionId, agent, most) : { items: [], hasEarlier: false },
      read('setup'),
      read('checks'),
    ]);
    return { agent, items: items.map(worded), hasEarlier, logs: { setup, checks } };
  }

  private async offerAll(target: Target): Promise<void> {
    const { tower } = await this.panel.repositoryOf(target);
    const detail = await tower.missionDetail(target.missionId ?? '');
    const names = actionsFor(detail).filter((name) => name !== 'openMission');
    const items = names.map(describeCommand).map(({ name, title, icon = 'blank' }) => ({
      name,
      label: `$(${icon}) ${title}`,
    }));
    const chosen = await vscode.window.showQuickPick(items, { placeHolder: missionLabel(detail.mission) });
    if (chosen) await execute(`tower.${chosen.name}`, target);
  }

  private async send({ target, text, interrupt }: z.infer<typeof sendSchema>): Promise<void> {
    const repository = await this.panel.repositoryOf(target);
    await repository.run('send', { to: target.agent ?? '', subject: subjectOf(text), body: text, interrupt });
    this.panel.emit('output');
  }
}
