import type { Status } from '../wire';
import type { Ending, Execution } from './turn';

export type Retention = 'none' | 'automatic' | 'manual';

export interface Facts {
  execution: Execution;
  ending?: Ending['as'];
  discard: 'none' | 'offered' | 'committed';
  retention: Retention;
  isRecorded: boolean;
}

export function statusOf({ execution, ending, discard, retention, isRecorded }: Facts): Status {
  if (isRecorded && retention === 'none') return 'recorded';
  switch (execution) {
    case 'starting':
      return 'starting';
    case 'running':
      if (retention !== 'none') return 'kept-streaming';
      return discard === 'offered' ? 'pending-discard' : 'streaming';
    case 'cancelling':
      return discard === 'committed' ? 'discarding' : 'stopping';
    case 'ended':
      if (ending === 'failed') return 'error';
      if (retention !== 'none') return retention === 'manual' ? 'pinned' : 'kept';
      if (discard !== 'none') return discard === 'offered' ? 'pending-discard' : 'discarded';
      return ending === 'cancelled' ? 'stopped' : 'finished';
  }
}
