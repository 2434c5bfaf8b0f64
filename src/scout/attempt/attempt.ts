import type { Conversation, ConversationEvent } from '../../agents/runtime';
import type { Findings } from '../detector';
import type { CatchRecord } from '../folder/catches';
import type { Release } from '../folder/probe-folder';
import type { AttemptView, Judgement, Label } from '../wire';
import { Fade } from './fade';
import { Keep } from './keep';
import type { AttemptPlan, Launcher, Ports } from './plan';
import { statusOf } from './status';
import { TokenMeter } from './token-meter';
import { Transcript } from './transcript';
import { Try } from './try';
import { type Ending, type Output, Turn } from './turn';

const NO_FINDINGS: Findings = { score: null, hits: [] };

/** The first turn, the only one that is judged and that counts toward a run. */
interface Probe {
  launcher: Launcher;
  current: Try;
  /** Present until the run has the sample that it wants. */
  onSample?: Launcher['onSample'];
}

/** One probe, from its launch to its deletion. */
export class Attempt {
  readonly fade: Fade;
  readonly keep: Keep;
  readonly transcript: Transcript;
  judgement?: Judgement;
  deletion: { is: 'none' | 'queued' | 'unlinking' } | { is: 'failed'; error: string } = { is: 'none' };
  title?: string;
  label: Label | null = null;

  private turn?: Turn;
  private probe?: Probe;
  /** Of the last turn, leaving out a follow-up that failed. */
  private ending?: Ending;
  private failedFollowUp: AttemptView['failedFollowUp'] = null;
  private findings: Findings;
  /** True from the launch, so that a record which a crash leaves behind says so. */
  private isUnfinished: boolean;
  private isRecorded = false;
  private retries: number;
  private readonly meter: TokenMeter;

  constructor(
    readonly plan: AttemptPlan,
    private readonly ports: Ports,
    private readonly onChange: () => void,
    restored: Partial<CatchRecord> = {},
  ) {
    const { score = null, hits = [], z } = restored;
    const onCommit = (): void => this.stop();
    this.fade = new Fade(ports.clock, { onCommit, onChange });
    this.keep = new Keep(
      { ...plan, clock: ports.clock, describe: () => this.describe(), onChange },
      restored.retention,
    );
    this.transcript = new Transcript(restored.entries);
    this.meter = new TokenMeter(restored.tokens);
    this.findings = { score, hits, z };
    this.judgement = restored.judgement;
    this.title = restored.title;
    this.isUnfinished = restored.cutOff ?? false;
    this.retries = restored.retries ?? 0;
  }

  get isLive(): boolean {
    return this.turn !== undefined && this.turn.execution !== 'ended';
  }

  get isProbing(): boolean {
    return this.probe !== undefined;
  }

  get owesSample(): boolean {
    return this.probe?.onSample !== undefined;
  }

  get ownsResources(): boolean {
    return this.turn?.ownsResources ?? false;
  }

  get isDeletable(): boolean {
    return this.keep.retention === 'none';
  }

  launch(prompt: string, launcher: Launcher): void {
    const { id, folder } = this.plan;
    this.probe = { launcher, current: new Try(), onSample: launcher.onSample };
    this.isUnfinished = true;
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
    const written = kept ? this.keep.set('manual') : this.keep.release();
    this.followRetention();
    return written;
  }

  /** Gives DSH the title of an ended probe. A live one gets it as its turn closes. */
  async publishTitle(title: string): Promise<void> {
    const conversation = await this.open(true, () => undefined);
    await conversation.rename(title).finally(() => conversation.close());
  }

  view(): AttemptView {
    const { isLive, isRecorded, keep, findings } = this;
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
      verdict: this.judgement?.verdict ?? null,
      reason: this.judgement?.reason ?? null,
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
      cutOff: this.isUnfinished && !this.isProbing,
      released: keep.isReleased,
      failedFollowUp: this.failedFollowUp,
      label: this.label,
      tokens: this.meter.total,
      error: deletionError ?? keep.error ?? keep.damage ?? failure?.error ?? null,
      needsSetUp: failure?.needs !== undefined,
    };
  }

  private describe(): Omit<CatchRecord, 'retention'> {
    const { score, hits, z } = this.findings;
    return {
      number: this.plan.number,
      title: this.title,
      model: this.plan.model,
      baseline: this.plan.baseline?.name,
      judgement: this.judgement,
      ...{ score, hits, z },
      cutOff: this.isUnfinished || undefined,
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
    const resume = !this.probe;
    this.transcript.add('prompt', prompt);
    this.turn = new Turn(
      {
        prompt,
        prepare,
        open: (onEvent) => this.open(resume, onEvent),
        isKept: () => !this.isDeletable,
        title: () => this.title,
        onPrompt: () => {
          this.beginTry(clock.now());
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

  private beginTry(promptedAt?: number): void {
    if (this.probe) this.probe.current = new Try(this.plan.detector?.read(promptedAt));
  }

  private hear(output: Output): void {
    const { probe, meter, transcript } = this;
    if (output.type === 'usage') {
      meter.report(output.tokens);
    } else if (output.type === 'retry') {
      this.retries++;
      transcript.dropTry(output.reason);
      // The wait for the next try includes DSH's back-off, so it can only seem longer than it was.
      this.beginTry(this.ports.clock.now());
    } else {
      const current = output.type === 'reasoning' ? probe?.current : undefined;
      meter.estimate(output.text);
      transcript.add(output.type, current?.push(output.text, this.ports.clock.now()) ?? output.text);
      if (output.type === 'text' && output.text.trim() !== '') probe?.current.answerBegins();
    }
    // What still arrives after a stop must not discard a probe that the user chose to stop.
    if (probe && this.turn?.execution === 'running') this.follow(probe);
    this.spend();
  }

  private spend(): void {
    this.probe?.launcher.onSpend(this.meter.sinceLastAsked());
    this.onChange();
  }

  /** Takes over what the current try shows. After a retry that is nothing, which undoes the verdict. */
  private follow(probe: Probe): void {
    const { reading, sample } = probe.current;
    const { onSample } = probe;
    this.findings = reading?.findings ?? NO_FINDINGS;
    if (onSample && sample !== undefined) {
      probe.onSample = undefined;
      this.isRecorded = !this.plan.detector;
      onSample(sample);
      this.followRetention();
    }
    const [before, now] = [this.judgement?.verdict, reading?.judgement?.verdict];
    if (now === before) return;
    this.judgement = reading?.judgement;
    if (now === 'rollout') {
      if (this.isDeletable) this.keep.setQuietly('automatic');
      probe.launcher.onMatch(true);
    } else if (before === 'rollout' && this.keep.retention !== 'manual') {
      if (!this.isDeletable) this.keep.setQuietly('none');
      probe.launcher.onMatch(false);
    }
    this.followRetention();
  }

  private followRetention(): void {
    const isDone = this.isRecorded || (this.judgement?.verdict === 'old' && !this.owesSample);
    if (this.isDeletable && isDone && this.ending?.as !== 'failed') this.fade.offer();
    else this.fade.withdraw();
    // No verdict can be wrong about a recorded probe, so it has no fade to wait for.
    if (this.isRecorded) this.fade.commit();
    this.turn?.watch();
    this.onChange();
  }

  private end(ending: Ending, prompt: string): void {
    const { probe } = this;
    if (ending.as !== 'completed') this.transcript.markCutOff();
    if (probe) this.endProbe(probe, ending);
    if (probe || ending.as !== 'failed') this.ending = ending;
    else if (!ending.isCutOff) {
      this.failedFollowUp = { text: prompt, error: ending.error, needsSetUp: ending.needs !== undefined };
    }
    if (!this.isDeletable) {
      if (this.judgement?.verdict === 'rollout') this.title ??= `Scout catch ${this.plan.number}`;
      this.keep.setQuietly(this.keep.retention);
    }
    this.followRetention();
    probe?.launcher.onEnd(ending, this.judgement?.reason === 'empty');
  }

  private endProbe(probe: Probe, ending: Ending): void {
    if (ending.as === 'completed') {
      probe.current.finish(this.ports.clock.now());
      this.follow(probe);
    }
    this.probe = undefined;
    this.isUnfinished = ending.as !== 'completed';
    const reason = ({ completed: 'empty', cancelled: 'stopped', failed: 'failed' } as const)[ending.as];
    if (!this.isRecorded) this.judgement ??= { verdict: 'unknown', reason };
  }
}
