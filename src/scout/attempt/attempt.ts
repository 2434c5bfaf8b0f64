import type { Conversation, ConversationEvent } from '../../agents/runtime';
import type { CatchRecord } from '../folder/catches';
import type { Release } from '../folder/probe-folder';
import type { AttemptView, Label } from '../wire';
import { Assessment } from './assessment';
import { Fade } from './fade';
import { Keep } from './keep';
import type { AttemptPlan, Launcher, Ports } from './plan';
import { statusOf } from './status';
import { TokenMeter } from './token-meter';
import { Transcript } from './transcript';
import { type Ending, type Output, Turn } from './turn';

/** One probe, from its launch to its deletion. */
export class Attempt {
  readonly fade: Fade;
  readonly keep: Keep;
  readonly transcript: Transcript;
  readonly assessment: Assessment;
  deletion: { is: 'none' | 'queued' | 'unlinking' } | { is: 'failed'; error: string } = { is: 'none' };
  title?: string;
  label: Label | null = null;

  private turn?: Turn;
  /** Present during the first turn, the only one that is judged and that counts toward a run. */
  private launcher?: Launcher;
  /** Of the last turn, leaving out a follow-up that failed. */
  private ending?: Ending;
  private failedFollowUp: AttemptView['failedFollowUp'] = null;
  private retries: number;
  private readonly meter: TokenMeter;

  constructor(
    readonly plan: AttemptPlan,
    private readonly ports: Ports,
    private readonly onChange: () => void,
    restored: Partial<CatchRecord> = {},
  ) {
    const onCommit = (): void => this.stop();
    this.fade = new Fade(ports.clock, { onCommit, onChange });
    this.keep = new Keep(
      { ...plan, clock: ports.clock, describe: () => this.describe(), onChange },
      restored.retention,
    );
    this.transcript = new Transcript(restored.entries);
    this.meter = new TokenMeter(restored.tokens);
    this.assessment = new Assessment(plan.detector, restored);
    this.title = restored.title;
    this.retries = restored.retries ?? 0;
  }

  get isLive(): boolean {
    return this.turn !== undefined && this.turn.execution !== 'ended';
  }

  get isProbing(): boolean {
    return this.launcher !== undefined;
  }

  get ownsResources(): boolean {
    return this.turn?.ownsResources ?? false;
  }

  get isDeletable(): boolean {
    return this.keep.retention === 'none';
  }

  launch(prompt: string, launcher: Launcher): void {
    const { id, folder } = this.plan;
    this.launcher = launcher;
    this.assessment.begin(launcher.onSample);
    this.beginTurn(prompt, folder.claimNow(), () => folder.manifest.update(({ owned }) => owned.add(id)));
  }

  followUp(text: string, release: Release): void {
    this.failedFollowUp = null;
    this.beginTurn(text, release);
  }

  stop(): void {
    this.turn?.cancel();
    this.onChange();
  }

  async drained(): Promise<void> {
    await this.turn?.drained;
  }

  setKept(kept: boolean): Promise<void> {
    const written = kept ? this.keep.set('manual') : this.keep.letGo();
    this.followRetention();
    return written;
  }

  /** Gives DSH the title of an ended probe. A live one gets it as its turn closes. */
  async publishTitle(title: string): Promise<void> {
    const conversation = await this.open(true, () => undefined);
    await conversation.rename(title).finally(() => conversation.close());
  }

  view(): AttemptView {
    const { isLive, keep } = this;
    const { judgement, findings, isRecorded, isUnfinished } = this.assessment;
    const { execution = 'ended', heardAt = null, retrying = null } = (isLive && this.turn) || {};
    const { discard, discardAt, graceLeft, held } = this.fade;
    const failure = !isLive && this.ending?.as === 'failed' ? this.ending : undefined;
    const deletionError = this.deletion.is === 'failed' ? this.deletion.error : undefined;
    return {
      id: this.plan.id,
      number: this.plan.number,
      title: this.title ?? null,
      status: statusOf({
        execution,
        ending: this.ending?.as,
        discard,
        retention: keep.retention,
        isRecorded,
      }),
      verdict: judgement?.verdict ?? null,
      reason: judgement?.reason ?? null,
      score: findings.score,
      baseline: this.plan.baseline?.name ?? null,
      z: findings.z ?? null,
      hits: findings.hits,
      preview: this.transcript.preview,
      discardAt,
      graceLeft,
      held,
      protected: !this.isDeletable,
      unsaved: keep.isUnsaved,
      provisional: this.isProbing && keep.retention === 'automatic',
      live: isLive,
      silentSince: heardAt,
      retries: this.retries,
      retrying,
      cutOff: isUnfinished && !this.isProbing,
      formerlyKept: keep.wasKept,
      failedFollowUp: this.failedFollowUp,
      label: this.label,
      tokens: this.meter.total,
      error: deletionError ?? keep.error ?? keep.damage ?? failure?.error ?? null,
      needsSetUp: failure?.needs !== undefined,
    };
  }

  private describe(): Omit<CatchRecord, 'retention'> {
    return {
      number: this.plan.number,
      title: this.title,
      model: this.plan.model,
      baseline: this.plan.baseline?.name,
      ...this.assessment.stored,
      retries: this.retries || undefined,
      tokens: this.meter.total,
      entries: this.transcript.entries,
    };
  }

  private open(resume: boolean, onEvent: (event: ConversationEvent) => void): Promise<Conversation> {
    const { id, folder, model } = this.plan;
    return this.ports.runtime.open({ id, resume, cwd: folder.path, access: 'none', ...model, onEvent });
  }

  private beginTurn(prompt: string, release: Release, prepare?: () => Promise<unknown>): void {
    const { clock, log } = this.ports;
    const resume = !this.isProbing;
    this.transcript.add('prompt', prompt);
    this.turn = new Turn(
      {
        prompt,
        prepare,
        open: (onEvent) => this.open(resume, onEvent),
        isKept: () => !this.isDeletable,
        title: () => this.title,
        onPrompt: () => {
          if (this.isProbing) this.assessment.beginTry(clock.now());
          this.meter.estimate(prompt);
          this.spend();
        },
        onOutput: (output) => this.hear(output),
        onEnd: (ending) => this.end(ending, prompt),
        onRelease: () => {
          release();
          this.onChange();
        },
      },
      clock,
      log,
    );
    this.onChange();
  }

  private hear(output: Output): void {
    const { launcher, assessment, meter, transcript } = this;
    const current = launcher && assessment.current;
    const now = this.ports.clock.now();
    if (output.type === 'usage') {
      meter.report(output.tokens);
    } else if (output.type === 'retry') {
      // No other try follows a stop, so this one stands.
      if (this.turn?.execution !== 'running') return;
      this.retries++;
      transcript.dropTry(output.reason);
      // DSH's back-off counts toward the wait for the next try, which can only spare it the rule on quick starts.
      if (launcher) assessment.beginTry(now);
    } else if (output.type === 'reasoning') {
      meter.estimate(output.text);
      transcript.add('reasoning', current?.push(output.text, now) ?? output.text);
    } else {
      meter.estimate(output.text);
      transcript.add('text', output.text);
      if (output.text.trim() !== '') current?.answerBegins();
    }
    // What still arrives after a stop must not discard a probe that the user chose to stop.
    if (launcher && this.turn?.execution === 'running') this.followTry(launcher);
    this.spend();
  }

  private spend(): void {
    this.launcher?.onSpend(this.meter.sinceLastAsked());
    this.onChange();
  }

  private followTry(launcher: Launcher): void {
    const { assessment } = this;
    const { isCatch: wasCatch, isSpent: wasSpent } = assessment;
    assessment.adoptTry();
    if (assessment.isCatch === wasCatch && assessment.isSpent === wasSpent) return;
    if (assessment.isCatch && !wasCatch) {
      if (this.isDeletable) this.keep.setQuietly('automatic');
      launcher.onMatch(true);
    } else if (wasCatch && this.keep.retention !== 'manual') {
      if (!this.isDeletable) this.keep.setQuietly('none');
      launcher.onMatch(false);
    }
    this.followRetention();
  }

  private followRetention(): void {
    const { isSpent, isRecorded } = this.assessment;
    if (this.isDeletable && isSpent && this.ending?.as !== 'failed') this.fade.offer();
    else this.fade.withdraw();
    // No verdict can be wrong about a recorded probe, so it has no fade to wait for.
    if (isRecorded) this.fade.commit();
    this.turn?.watch();
    this.onChange();
  }

  private end(ending: Ending, prompt: string): void {
    const { launcher, assessment } = this;
    if (launcher && ending.as === 'completed') {
      assessment.current.finish(this.ports.clock.now());
      this.followTry(launcher);
    }
    this.launcher = undefined;
    if (launcher) assessment.end(ending);
    if (launcher && assessment.isLostCatch && this.isDeletable) this.keep.markFormerlyKept();
    if (ending.as !== 'completed') this.transcript.markCutOff();
    if (launcher || ending.as !== 'failed') this.ending = ending;
    else if (!ending.isCutOff) {
      this.failedFollowUp = { text: prompt, error: ending.error, needsSetUp: ending.needs !== undefined };
    }
    if (!this.isDeletable) {
      if (assessment.isCatch) this.title ??= `Scout catch ${this.plan.number}`;
      this.keep.setQuietly(this.keep.retention);
    }
    this.followRetention();
    launcher?.onEnd(ending, assessment.judgement?.reason === 'empty');
  }
}
