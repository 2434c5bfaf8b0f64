import { useEffect, useState } from 'preact/hooks';
import type { Forecast } from '../../src/scout/wire';
import type { Form } from './use-form';
import type { ScoutLink } from './use-scout';

const TYPING_MS = 150;
/** A forecast also follows files that the user may edit, and a recording as it grows. */
const POLL_MS = 1500;

export interface LatestForecast {
  /** Stays while a field is half typed, so that the form does not jump. */
  latest?: Forecast;
  /** Absent while a field is wrong. */
  current?: Forecast;
}

/** What the host expects of a run with the values in the form. */
export function useForecast({ send }: ScoutLink, form: Form): LatestForecast {
  const [forecast, setForecast] = useState<LatestForecast>({});
  useEffect(() => {
    let isWanted = form.loaded;
    const ask = async (): Promise<void> => {
      if (!isWanted) return;
      const reply = await send({ action: 'forecast', config: form.changes }).catch(() => undefined);
      const current = reply && 'forecast' in reply ? reply.forecast : undefined;
      setForecast((shown) => (isWanted ? { latest: current ?? shown.latest, current } : shown));
      setTimeout(() => void ask(), POLL_MS);
    };
    setTimeout(() => void ask(), TYPING_MS);
    return () => (isWanted = false);
  }, [JSON.stringify(form.values)]);
  return forecast;
}
