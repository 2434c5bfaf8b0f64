import { createHook } from 'node:async_hooks';
import { eventually } from '../../../support/scratch';

const IN_EXTENSION = /[\\/]dist[\\/]extension[\w-]*\.js/;

/** Follows the processes that the extension's own code starts and the timers that it sets, until `stop`. */
export function followActivity() {
  const timers = new Set<number>();
  const activity = {
    processes: 0,
    /** Waits until each timer that is set now has fired or been cleared. */
    async outlastTimers() {
      const set = [...timers];
      await eventually("the extension's timers", () => !set.some((id) => timers.has(id)));
    },
    stop: () => void hook.disable(),
  };
  const hook = createHook({
    init(id, type) {
      if ((type !== 'Timeout' && type !== 'PROCESSWRAP') || !IN_EXTENSION.test(new Error().stack)) return;
      if (type === 'Timeout') timers.add(id);
      else activity.processes++;
    },
    destroy: (id) => void timers.delete(id),
  }).enable();
  return activity;
}
