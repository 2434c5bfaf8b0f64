import { setTimeout as sleep } from 'node:timers/promises';
import type { AttemptView, ScoutState } from '../../scout/wire';
import type { Progress } from '../terminal/progress';
import { oneLine } from '../terminal/screen';
import type { ScoutSession } from './session';
import { outcomesInWords, withSeparators } from './summary';

const LOOK_MS = 100;
/** A silence is told each time that it has grown by so much. */
const SILENCE_MS = 30_000;
/** A conversation that DSH never closes is never deleted. It stays as an orphan. */
const DELETION_PATIENCE_MS = 15_000;

/** Shows the run until nothing more can come of it, and returns the state in which it ended. */
export async function followRun({ scout, progress, stopped }: ScoutSession): Promise<ScoutState> {
  const report = new RunReport(progress);
  let hasStopped = false;
  let last = { cards: -1, now: 0 };
  for (;;) {
    if (stopped.aborted && !hasStopped) {
      hasStopped = true;
      await scout.dispatch({ action: 'force-stop' });
      // Ends the fades, which nobody here can hold.
      await scout.dispatch({ action: 'pause' });
      progress.warn('Stopping the probes and saving the catches. Press Ctrl-C again to leave at once.');
    }
    const state = scout.state();
    report.show(state);
    const hasEnded = hasRunEnded(state);
    if (!hasEnded || state.attempts.length !== last.cards) {
      last = { cards: state.attempts.length, now: state.now };
    }
    if (hasEnded && (!awaitsDeletion(state) || state.now - last.now > DELETION_PATIENCE_MS)) {
      // A deletion removes its card before it writes the manifest.
      await scout.idle();
      return state;
    }
    await sleep(LOOK_MS);
  }
}

/** A pause at a catch can end by itself only while that catch is live, and so `active`. */
export function hasRunEnded({ running, active, pending }: ScoutState): boolean {
  return !running && active === 0 && pending === 0;
}

function awaitsDeletion({ config, attempts }: ScoutState): boolean {
  const isDue = ({ status, error }: AttemptView): boolean =>
    (status === 'discarded' || status === 'recorded') && error === null;
  return config.autoDelete && attempts.some(isDue);
}

/** The totals as the progress line, and above it what a person would otherwise wonder about, each thing once. */
export class RunReport {
  private readonly told = new Set<string>();

  constructor(private readonly progress: Pick<Progress, 'isLive' | 'show' | 'warn'>) {}

  show(state: ScoutState): void {
    for (const card of state.attempts) this.tellAbout(card, state.now);
    const { purpose, planned, launched, pending, recorded, pausedBy, active, tokens } = state;
    const { isLive } = this.progress;
    const fading = state.attempts.filter(({ status }) => status === 'pending-discard').length;
    const parts = [
      `${purpose === 'baseline' ? recorded : launched - pending + fading}/${planned?.probes ?? 0}`,
      outcomesInWords(state),
      fading > 0 && `${fading} fading`,
      // The count changes with every chunk, which would fill a log.
      isLive && `${withSeparators(tokens)} tokens`,
      pausedBy === 'match' && active > 0 && 'paused at a catch',
      state.attempts.some((card) => card.live && card.protected) && 'a catch is still answering',
    ];
    this.progress.show(parts.filter(Boolean).join(' · '));
  }

  private tellAbout(
    { id, number, live, retries, retrying, silentSince, status, error }: AttemptView,
    now: number,
  ): void {
    const tell = (event: string, text: string): void => {
      if (!this.told.has(`${id} ${event}`)) this.progress.warn(`Probe ${number} ${oneLine(text)}`);
      this.told.add(`${id} ${event}`);
    };
    if (live && retries > 0) {
      tell(
        `retry ${retries}`,
        `is asking again (retry ${retries})${retrying === null ? '.' : `: ${retrying}`}`,
      );
    }
    const silences = Math.floor((now - (silentSince ?? now)) / SILENCE_MS);
    if (silences > 0) {
      tell(
        `silence ${silentSince} ${silences}`,
        `has heard nothing for ${(silences * SILENCE_MS) / 1000} seconds.`,
      );
    }
    if (status === 'error') tell('failure', `failed: ${error}`);
  }
}
