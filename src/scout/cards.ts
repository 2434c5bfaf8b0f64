import { CodedError } from '../platform/errors';
import { Emitter } from '../platform/events';
import { Attempt } from './attempt/attempt';
import type { AttemptPlan, Ports } from './attempt/plan';
import type { CatchRecord } from './folder/catches';
import { NOTICES } from './messages';

/** Past this many, the oldest finished cards that nobody kept leave, so that a long run stays small. */
export const SPENT_CARDS = 200;

/** The attempts that have a card, in launch order. */
export class Cards {
  readonly changed = new Emitter<Attempt>();
  readonly removed = new Emitter<Attempt>();
  readonly placeFreed = new Emitter();
  private readonly byId = new Map<string, Attempt>();
  private lastNumber = 0;

  constructor(private readonly ports: Ports) {}

  get all(): Attempt[] {
    return [...this.byId.values()];
  }

  get(id: string): Attempt | undefined {
    return this.byId.get(id);
  }

  require(id: string): Attempt {
    const attempt = this.byId.get(id);
    if (!attempt) throw new CodedError('invalid-argument', NOTICES.unknownProbe);
    return attempt;
  }

  add(plan: Omit<AttemptPlan, 'number'>, restored?: Partial<CatchRecord>): Attempt {
    this.dropOldest();
    const number = restored?.number ?? this.lastNumber + 1;
    this.lastNumber = Math.max(this.lastNumber, number);
    const attempt = new Attempt({ ...plan, number }, this.ports, () => this.changed.emit(attempt), restored);
    this.byId.set(plan.id, attempt);
    return attempt;
  }

  remove(attempt: Attempt): void {
    if (!this.byId.delete(attempt.plan.id)) return;
    attempt.fade.dispose();
    this.removed.emit(attempt);
  }

  /** Their logs stay on disk, as orphans. */
  private dropOldest(): void {
    const spent = this.all.filter(
      ({ isDeletable, ownsResources, fade, keep, deletion }) =>
        isDeletable &&
        keep.saved &&
        !ownsResources &&
        !fade.held &&
        fade.discard !== 'offered' &&
        deletion.is === 'none',
    );
    for (const attempt of spent.slice(0, -SPENT_CARDS)) this.remove(attempt);
  }
}
