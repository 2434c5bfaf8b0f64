import type { Forge } from '../../forges/forge';
import { steadyTime } from '../../platform/clock';
import { messageOf } from '../../platform/errors';
import type { Context } from '../runtime/context';
import { forgeOf } from './connect';
import { type ForgeLook, looksFor } from './looks';
import { Pace, restAfter } from './pace';
import { noteTrouble, troubleFrom } from './record';

/** Keeps the state's picture of the open pull requests up to date, within `forge.requestsPerMinute`. */
export class Poller {
  private readonly pace = new Pace();

  /** A fetch changes nothing in the state, so nobody else would hear of it. */
  constructor(private readonly onFetched: () => void) {}

  /** Takes the look that is due, if any. Returns how long there is nothing to do, unless the state changes. */
  async step(context: Context): Promise<number> {
    const perMinute = context.config['forge.requestsPerMinute'];
    const ledger = await context.store.read();
    const now = steadyTime(context.clock);
    const next = this.pace.next(looksFor(ledger), perMinute, now);
    if (!next || next.at > now) return (next?.at ?? Infinity) - now;
    await this.take(context, next.look, perMinute);
    return 0;
  }

  private async take(context: Context, look: ForgeLook, perMinute: number): Promise<void> {
    const { clock, signal } = context;
    let forge: Forge | undefined;
    let failure: unknown;
    try {
      forge = await forgeOf(context, look.base);
      await look.take(context, forge);
      if (look.gitRequests) this.onFetched();
    } catch (error) {
      if (signal.aborted) return;
      failure = error;
      context.log(messageOf(error));
      this.pace.rest(restAfter(error, perMinute), steadyTime(clock));
    }
    this.pace.took(look, (forge?.requests ?? 0) + (look.gitRequests ?? 0), perMinute, steadyTime(clock));
    for (const mission of look.missions) {
      await noteTrouble(
        context,
        mission,
        'watchTrouble',
        failure === undefined ? undefined : troubleFrom(failure),
      );
    }
  }
}
