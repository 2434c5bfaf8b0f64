import type { Detector, Findings } from '../detector';
import type { CatchRecord } from '../folder/catches';
import type { Judgement } from '../wire';
import type { Launcher } from './plan';
import { Try } from './try';
import type { Ending } from './turn';

const NO_FINDINGS: Findings = { score: null, hits: [] };
const WITHOUT_VERDICT = { completed: 'empty', cancelled: 'stopped', failed: 'failed' } as const;

type Stored = Pick<CatchRecord, 'judgement' | 'score' | 'hits' | 'z' | 'cutOff'>;

/** What a probe's answer to the run's prompt has shown. Later turns change none of it. */
export class Assessment {
  judgement?: Judgement;
  findings: Findings;
  /** True from the launch, so that a record which a crash leaves behind says so. */
  isUnfinished: boolean;
  isRecorded = false;
  current = new Try();
  private hasBeenCatch = false;
  /** Present until the run has the sample that it wants. */
  private onSample: Launcher['onSample'];

  /** Without a detector, the probe is only recorded. */
  constructor(
    private readonly detector: Detector | undefined,
    { judgement, score = null, hits = [], z, cutOff = false }: Partial<Stored>,
  ) {
    this.judgement = judgement;
    this.findings = { score, hits, z };
    this.isUnfinished = cutOff;
  }

  get owesSample(): boolean {
    return this.onSample !== undefined;
  }

  get isCatch(): boolean {
    return this.judgement?.verdict === 'rollout';
  }

  /** A dropped try was a catch, and no later one came to a verdict. */
  get isLostCatch(): boolean {
    return this.hasBeenCatch && this.judgement?.verdict === 'unknown';
  }

  /** Whether Scout has no more use for the probe. */
  get isSpent(): boolean {
    return this.isRecorded || (this.judgement?.verdict === 'old' && !this.owesSample);
  }

  get stored(): Stored {
    const { score, hits, z } = this.findings;
    return { judgement: this.judgement, score, hits, z, cutOff: this.isUnfinished || undefined };
  }

  begin(onSample: Launcher['onSample']): void {
    this.onSample = onSample;
    this.isUnfinished = true;
  }

  beginTry(promptedAt: number): void {
    this.current = new Try(this.detector?.read(promptedAt));
  }

  /** Takes over what the current try shows. After a retry that is nothing, which undoes the verdict. */
  adoptTry(): void {
    const { current, onSample } = this;
    this.findings = current.reading?.findings ?? NO_FINDINGS;
    this.judgement = current.reading?.judgement;
    this.hasBeenCatch ||= this.isCatch;
    if (!onSample || current.sample === undefined) return;
    this.onSample = undefined;
    this.isRecorded = !this.detector;
    onSample(current.sample);
  }

  end({ as }: Ending): void {
    this.onSample = undefined;
    this.isUnfinished = as !== 'completed';
    if (!this.isRecorded) this.judgement ??= { verdict: 'unknown', reason: WITHOUT_VERDICT[as] };
  }
}
