import type { AgentRuntime, Conversation, ConversationEvent } from '../../agents/runtime';
import type { Clock } from '../../platform/clock';
import type { Log } from '../../platform/events';
import { Classifier, type Criteria } from '../classifier/classifier';
import type { CatchRecord } from '../folder/catches';
import type { ProbeFolder, Release } from '../folder/probe-folder';
import type { ModelChoice } from '../settings';
import type { AttemptView, Hit, Judgement, Label } from '../wire';
import { Fade } from './fade';
import { Keep } from './keep';
import { statusOf } from './status';
import { TokenMeter } from './token-meter';
import { Transcript } from './transcript';
import { type Ending, type Output, Turn } from './turn';

export interface Ports {
  runtime: AgentRuntime;
  clock: Clock;
  log: Log;
}

/** An attempt's own copy of what it was launched with. A later run changes none of it. */
export interface AttemptPlan {
  id: string;
  number: number;
  folder: ProbeFolder;
  model: ModelChoice;
  criteria: Criteria;
  autoDelete: boolean;
}

/** The run that launched a probe. */
export interface Launcher {
  onSpend(tokens: number): void;
  onMatch(): void;
  onEnd(ending: Ending): void;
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
  /** Present during the first turn, the only one that is judged and that counts toward a run. */
  private probe?: { classifier: Classifier; launcher: Launcher };
  private findings: { score: number | null; hits: Hit[] };
  private readonly meter: TokenMeter;

  constructor(
    readonly plan: AttemptPlan,
    private readonly ports: Ports,
    private readonly onChange: () => void,
    restored?: Partial<CatchRecord>,
  ) {
    const onCommit = (): void => this.stop();
    this.fade = new Fade(ports.clock, { onCommit, onChange });
    this.keep = new Keep(
      { ...plan, clock: ports.clock, describe: () => this.describe(), onChange },
      restored?.retention,
    );
    this.transcript = new Transcript(restored?.entries);
    this.meter = new TokenMeter(restored?.tokens);
    this.findings = { score: restored?.score ?? null, hits: restored?.hits ?? [] };
    this.judgement = restored?.judgement;
    this.title = restored?.title;
  }

  get isLive(): boolean {
    return this.turn !== undefined && this.turn.execution !== 'ended';
  }

  get isProbing(): boolean {
    return this.probe !== undefined;
  }

  /** Whether the verdict is final. */
  get isSettled(): boolean {
    return !this.probe || this.judgement?.verdict === 'old';
  }

  get ownsResources(): boolean {
    return this.turn?.ownsResources ?? false;
  }

  get isDeletable(): boolean {
    return this.keep.retention === 'none';
  }

  launch(prompt: string, launcher: Launcher): void {
    const { id, folder, criteria } = this.plan;
    this.probe = { classifier: new Classifier(criteria), launcher };
    this.beginTurn(prompt, folder.claimNow(), () => folder.manifest.update(({ owned }) => owned.add(id)));
  }

  followUp(text: string, release: Release): void {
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
    const written = this.keep.set(kept ? 'manual' : 'none');
    this.followRetention();
    return written;
  }

  /** Gives DSH the title of an ended probe. A live one gets it as its turn closes. */
  async publishTitle(title: string): Promise<void> {
    const conversation = await this.open(true, () => undefined);
    await conversation.rename(title).finally(() => conversation.close());
  }

  view(): AttemptView {
    const { execution = 'ended', ending } = this.turn ?? {};
    const { discard, discardAt, graceLeft, held } = this.fade;
    const deletionError = this.deletion.is === 'failed' ? this.deletion.error : undefined;
    return {
      id: this.plan.id,
      number: this.plan.number,
      title: this.title ?? null,
      status: statusOf({ execution, ending: ending?.as, discard, retention: this.keep.retention }),
      verdict: this.judgement?.verdict ?? null,
      reason: this.judgement?.reason ?? null,
      ...this.findings,
      preview: this.transcript.preview,
      discardAt,
      graceLeft,
      held,
      protected: !this.isDeletable,
      unsaved: this.keep.isUnsaved,
      provisional: this.isLive && !this.isSettled && this.keep.retention === 'automatic',
      live: this.isLive,
      label: this.label,
      tokens: this.meter.total,
      error:
        deletionError ??
        this.keep.error ??
        this.keep.damage ??
        (ending?.as === 'failed' ? ending.error : null),
      needsSetUp: ending?.as === 'failed' && ending.needs !== undefined,
    };
  }

  private describe(): Omit<CatchRecord, 'retention'> {
    const { plan, title, judgement, findings, meter, transcript } = this;
    const { number, model } = plan;
    return {
      number,
      title,
      model,
      judgement,
      ...findings,
      tokens: meter.total,
      entries: transcript.entries,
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
          this.probe?.classifier.startTiming(clock.now());
          this.meter.estimate(prompt);
          this.spend();
        },
        onOutput: (output) => this.hear(output),
        onEnd: (ending) => this.end(ending),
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
    const classifier = output.type === 'reasoning' ? this.probe?.classifier : undefined;
    if (output.type === 'usage') {
      this.meter.report(output.tokens);
    } else {
      this.meter.estimate(output.text);
      this.transcript.add(output.type, classifier?.push(output.text, this.ports.clock.now()) ?? output.text);
    }
    // What still arrives after a stop must not discard a probe that the user chose to stop.
    if (classifier && this.turn?.execution === 'running') this.adopt(classifier);
    this.spend();
  }

  private spend(): void {
    this.probe?.launcher.onSpend(this.meter.sinceLastAsked());
    this.onChange();
  }

  private adopt(classifier: Classifier): void {
    const { judgement, score, hits, evidence } = classifier;
    if (evidence.characters > 0) this.findings = { score, hits };
    if (this.isSettled || judgement?.verdict === this.judgement?.verdict) return;
    this.judgement = judgement;
    if (judgement?.verdict === 'rollout') {
      if (this.isDeletable) this.keep.setQuietly('automatic');
      this.probe?.launcher.onMatch();
    } else if (this.keep.retention === 'automatic') {
      this.keep.setQuietly('none');
    }
    this.followRetention();
  }

  private followRetention(): void {
    const doomed =
      this.isDeletable && this.judgement?.verdict === 'old' && this.turn?.ending?.as !== 'failed';
    if (doomed) this.fade.offer();
    else this.fade.withdraw();
    this.turn?.watch();
    this.onChange();
  }

  private end(ending: Ending): void {
    const { probe } = this;
    if (probe && ending.as === 'completed') {
      probe.classifier.finish();
      this.adopt(probe.classifier);
    }
    this.probe = undefined;
    if (probe) {
      this.judgement ??= { verdict: 'unknown', reason: ending.as === 'failed' ? 'failed' : 'stopped' };
    }
    if (!this.isDeletable) {
      if (this.judgement?.verdict === 'rollout') this.title ??= `Scout catch ${this.plan.number}`;
      this.keep.setQuietly(this.keep.retention);
    }
    this.followRetention();
    probe?.launcher.onEnd(ending);
  }
}
