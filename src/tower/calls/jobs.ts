import type { Clock } from '../../platform/clock';
import { refuse } from '../model/blockers';
import type { Result } from './operation';

interface LongCall {
  result: Promise<Result>;
  progress: string;
  /** Whether a caller left without the result, and may come back for it. */
  isOwed: boolean;
}

interface Request {
  /** Equal for calls that ask the same of the same caller. */
  key: string;
  isShared: boolean;
  perishable?: boolean;
  patienceMs: number;
  /** Says that the caller has gone. The operation goes on. */
  signal?: AbortSignal;
}

const KEEP_RESULT_MS = 300_000;

/** Lets an operation outlive its caller's timeout. Asking again gives its progress, or its result. */
export class LongCalls {
  private readonly calls = new Map<string, LongCall & { endedAt?: number }>();

  constructor(private readonly clock: Clock) {}

  async follow(
    request: Request,
    start: (onProgress: (text: string) => void) => Promise<Result>,
  ): Promise<Result> {
    const { key, isShared, patienceMs, signal } = request;
    this.forgetOldResults();
    const known = this.calls.get(key);
    const isSpoilt = request.perishable && known?.endedAt !== undefined;
    const call = known && !isSpoilt && (known.isOwed || isShared) ? known : this.begin(key, start);

    let giveUp = (): void => undefined;
    const impatience = new Promise<undefined>((resolve) => (giveUp = () => resolve(undefined)));
    const cancelTimer = this.clock.after(patienceMs, giveUp);
    signal?.addEventListener('abort', giveUp);
    let isAnswered = true;
    try {
      const result = await Promise.race([call.result, impatience]);
      if (result) return result;
      isAnswered = false;
      call.isOwed = true;
      const remedy = 'Call it again with the same arguments for its result.';
      const pending = { ...refuse({ code: 'in-progress', detail: call.progress, remedy }), pending: true };
      return pending;
    } finally {
      cancelTimer();
      signal?.removeEventListener('abort', giveUp);
      if (isAnswered && this.calls.get(key) === call) this.calls.delete(key);
    }
  }

  private begin(key: string, start: (onProgress: (text: string) => void) => Promise<Result>): LongCall {
    const status = { progress: 'Still running.', isOwed: false, endedAt: undefined as number | undefined };
    const call = Object.assign(status, { result: start((text) => (status.progress = text)) });
    void Promise.allSettled([call.result]).then(() => (call.endedAt = this.clock.now()));
    this.calls.set(key, call);
    return call;
  }

  private forgetOldResults(): void {
    for (const [key, { endedAt }] of this.calls) {
      if (endedAt !== undefined && this.clock.now() - endedAt > KEEP_RESULT_MS) this.calls.delete(key);
    }
  }
}
