import { phrase, type Phrase } from '../../platform/phrase';

// Apart from `upstreams.ts`, so that the command line can import it without building the schemas of all results.

interface Distance {
  base: string;
  upstream: string;
  behind: number;
  ahead: number;
}

export function describeDrift({ base, upstream, behind, ahead }: Distance): Phrase {
  if (ahead === 0) return phrase('{0} is {1} behind {2}', base, behind, upstream);
  return behind === 0
    ? phrase('{0} is {1} ahead of {2}', base, ahead, upstream)
    : phrase('{0} is {1} ahead of {2} and {3} behind', base, ahead, upstream, behind);
}
