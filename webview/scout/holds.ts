import type { HoldAction } from '../../src/scout/wire';

const ACKNOWLEDGE_MS = 1200;
const HEARTBEAT_MS = 10_000;

type Source = 'pointer' | 'focus' | 'open';

interface Lease {
  id: string;
  name: string;
  cancelTimer?: () => void;
}

interface Ports {
  send(action: HoldAction): Promise<unknown>;
  /** The page's own clock, which may be far from the host's. */
  clock: { now(): number; after(delayMs: number, action: () => void): () => void };
  onChange(): void;
}

/** The console's side of the hold protocol: a lease each for the pointer, the keyboard and the open probe. */
export class Holds {
  private readonly leases = new Map<Source, Lease>();
  private clockOffset = 0;

  constructor(private readonly ports: Ports) {}

  /** The card that must stay still. */
  get anchor(): string | undefined {
    return (this.leases.get('pointer') ?? this.leases.get('focus'))?.id;
  }

  get hostTime(): number {
    return this.ports.clock.now() + this.clockOffset;
  }

  /** Call it with the `now` of each state as it arrives. */
  synchronise(hostNow: number): void {
    this.clockOffset = hostNow - this.ports.clock.now();
  }

  enter(source: Source, id: string, observedDiscardAt: number | null): void {
    if (this.leases.get(source)?.id === id) return;
    this.close(source);
    const lease: Lease = { id, name: crypto.randomUUID() };
    this.leases.set(source, lease);
    this.ask(source, lease, {
      action: 'hold',
      id,
      lease: lease.name,
      mode: 'claim',
      enteredAt: this.hostTime,
      observedDiscardAt,
    });
    this.ports.onChange();
  }

  leave(source: Source, id: string): void {
    if (this.leases.get(source)?.id === id) this.close(source);
  }

  private ask(source: Source, lease: Lease, request: HoldAction): void {
    const { clock } = this.ports;
    const isOpen = (): boolean => this.leases.get(source) === lease;
    const settle = (accepted: boolean): void => {
      if (!isOpen()) return;
      if (!accepted) {
        this.close(source);
        return;
      }
      lease.cancelTimer?.();
      lease.cancelTimer = clock.after(HEARTBEAT_MS, () =>
        this.ask(source, lease, { action: 'hold', id: lease.id, lease: lease.name, mode: 'heartbeat' }),
      );
    };
    lease.cancelTimer = clock.after(ACKNOWLEDGE_MS, () => settle(false));
    this.ports.send(request).then(
      (reply) => settle(acknowledges(reply, lease)),
      () => settle(false),
    );
  }

  private close(source: Source): void {
    const lease = this.leases.get(source);
    if (!lease) return;
    this.leases.delete(source);
    lease.cancelTimer?.();
    // Should the release be lost, the lease expires by itself.
    this.ports.send({ action: 'release', id: lease.id, lease: lease.name }).catch(() => undefined);
    this.ports.onChange();
  }
}

function acknowledges(reply: unknown, { id, name }: Lease): boolean {
  const review = (reply as { review?: Record<string, unknown> } | null | undefined)?.review;
  return review?.action === 'hold' && review.id === id && review.lease === name && review.accepted === true;
}
