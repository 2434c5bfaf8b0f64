import type { Clock } from '../../platform/clock';
import type { HoldAction, HoldRefusal } from '../wire';

const GRACE_MS = 3200;
/** How long after the deadline a claim that was made in time may still arrive. */
const ALLOWANCE_MS = 250;
const LEASE_MS = 30_000;

type Phase =
  | { is: 'none' | 'committed' }
  | { is: 'fading'; since: number; deadline: number; cancel: () => void }
  | { is: 'held'; remainder: number; deadline: number | null };

/** The time in which a wrong `old` verdict can be undone, and the leases that stop it. All in memory. */
export class Fade {
  private phase: Phase = { is: 'none' };
  private readonly leases = new Map<string, { expiresAt: number; cancel: () => void }>();
  private readonly closedLeases = new Set<string>();

  constructor(
    private readonly clock: Clock,
    private readonly listener: { onCommit(): void; onChange(): void },
  ) {}

  get discard(): 'none' | 'offered' | 'committed' {
    return this.phase.is === 'fading' || this.phase.is === 'held' ? 'offered' : this.phase.is;
  }

  get discardAt(): number | null {
    return this.phase.is === 'fading' ? this.phase.deadline : null;
  }

  get graceLeft(): number | null {
    const { phase } = this;
    if (phase.is === 'fading') return Math.max(0, phase.deadline - this.clock.now()) / GRACE_MS;
    return phase.is === 'held' ? phase.remainder / GRACE_MS : null;
  }

  get held(): boolean {
    return this.leases.size > 0;
  }

  offer(): void {
    if (this.phase.is !== 'none') return;
    if (this.held) this.enter({ is: 'held', remainder: GRACE_MS, deadline: null });
    else this.fadeFor(GRACE_MS);
  }

  /** A later offer gets the whole grace again. */
  withdraw(): void {
    this.enter({ is: 'none' });
  }

  commit(): void {
    if (this.discard !== 'offered') return;
    this.enter({ is: 'committed' });
    this.listener.onCommit();
  }

  /** Returns why the request is refused, or null where it is accepted. */
  review(request: HoldAction): HoldRefusal | null {
    const refusal = request.action === 'release' ? null : this.refusalOf(request);
    if (request.action === 'release' || refusal) {
      this.close(request.lease);
      return refusal;
    }
    this.leases.get(request.lease)?.cancel();
    const cancel = this.clock.after(LEASE_MS, () => this.close(request.lease));
    this.leases.set(request.lease, { expiresAt: this.clock.now() + LEASE_MS, cancel });
    if (request.mode === 'claim' && this.phase.is === 'fading') {
      const { since, deadline } = this.phase;
      const stoppedAt = Math.max(since, Math.min(request.enteredAt, this.clock.now()));
      this.enter({ is: 'held', remainder: deadline - stoppedAt, deadline });
    }
    this.listener.onChange();
    return null;
  }

  dispose(): void {
    for (const { cancel } of this.leases.values()) cancel();
    this.leases.clear();
    if (this.phase.is === 'fading') this.phase.cancel();
  }

  // Deadlines are compared here as well, since a busy process runs its timers late.
  private refusalOf(request: Extract<HoldAction, { action: 'hold' }>): HoldRefusal | null {
    const { phase } = this;
    const now = this.clock.now();
    const lease = this.leases.get(request.lease);
    if (lease) return now < lease.expiresAt ? null : 'lease-closed';
    if (request.mode === 'heartbeat' || this.closedLeases.has(request.lease)) return 'lease-closed';
    if (phase.is === 'committed') return 'too-late';
    const observed = request.observedDiscardAt;
    if ('deadline' in phase && observed !== null && observed !== phase.deadline) return 'stale-deadline';
    if (phase.is !== 'fading') return null;
    return request.enteredAt <= phase.deadline && now < phase.deadline + ALLOWANCE_MS ? null : 'too-late';
  }

  /** Also remembers a lease that it has never seen, since a release can overtake its claim. */
  private close(lease: string): void {
    this.closedLeases.add(lease);
    this.leases.get(lease)?.cancel();
    if (!this.leases.delete(lease)) return;
    if (!this.held && this.phase.is === 'held') this.fadeFor(this.phase.remainder);
    this.listener.onChange();
  }

  private fadeFor(remainder: number): void {
    const since = this.clock.now();
    const cancel = this.clock.after(remainder + ALLOWANCE_MS, () => this.commit());
    this.enter({ is: 'fading', since, deadline: since + remainder, cancel });
  }

  private enter(phase: Phase): void {
    if (this.phase.is === 'fading') this.phase.cancel();
    this.phase = phase;
  }
}
