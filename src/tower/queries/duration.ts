import { phrase, type Phrase } from '../../platform/phrase';

export function duration(ms: number): Phrase {
  const seconds = Math.round(ms / 1000);
  const minutes = Math.floor(seconds / 60);
  if (minutes === 0) return phrase('{0} s', seconds);
  if (minutes < 60) return phrase('{0} min {1} s', minutes, seconds % 60);
  return phrase('{0} h {1} min', Math.floor(minutes / 60), minutes % 60);
}
