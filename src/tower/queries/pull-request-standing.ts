import { phrase, type Phrase } from '../../platform/phrase';
import type { MissionView } from './results';

// How every front end words a pull request.

export type PullRequestView = NonNullable<MissionView['pullRequest']>;
type Verdict = PullRequestView['checks' | 'reviews'][number]['state'];

/** One check or review. */
export interface Response {
  kind: 'check' | 'review';
  /** The check's or the reviewer's name, which is outside text. */
  name: string;
  tone: 'good' | 'bad' | 'pending' | 'neutral';
  verdict: Phrase;
  commit: string;
  url?: string;
}

const VERDICTS: Record<Verdict, Pick<Response, 'tone' | 'verdict'>> = {
  passed: { tone: 'good', verdict: phrase('passed') },
  failed: { tone: 'bad', verdict: phrase('failed') },
  pending: { tone: 'pending', verdict: phrase('running') },
  approved: { tone: 'good', verdict: phrase('approved') },
  'changes-requested': { tone: 'bad', verdict: phrase('changes requested') },
  commented: { tone: 'neutral', verdict: phrase('commented') },
};

export const PULL_REQUEST_STATES: Record<PullRequestView['state'], Phrase> = {
  open: phrase('open'),
  closed: phrase('closed'),
  merged: phrase('merged'),
};

/** The checks, then the reviews. One of another commit than the head, or by someone who may not write, has no tone. */
export function responsesTo({ head, checks, reviews }: PullRequestView): Response[] {
  const responses = [
    ...checks.map(({ state, ...check }): Response => ({ kind: 'check', ...check, ...VERDICTS[state] })),
    ...reviews.map(({ author, state, commit, canWrite }): Response => {
      const review = { kind: 'review', name: author, commit, ...VERDICTS[state] } as const;
      return canWrite
        ? review
        : { ...review, tone: 'neutral', verdict: phrase('{0}, no write access', review.verdict) };
    }),
  ];
  return responses.map((response) =>
    response.commit === head
      ? response
      : { ...response, tone: 'neutral', verdict: phrase('{0}, outdated', response.verdict) },
  );
}

/** Its number, and the one thing to know about its head: `#12 checks failed`. */
export function pullRequestInBrief(pullRequest: PullRequestView): Phrase {
  return phrase('#{0} {1}', pullRequest.number, standingOf(pullRequest));
}

function standingOf(pullRequest: PullRequestView): Phrase {
  if (pullRequest.state !== 'open') return PULL_REQUEST_STATES[pullRequest.state];
  const responses = responsesTo(pullRequest);
  const has = (kind: Response['kind'], tone: Response['tone']): boolean =>
    responses.some((response) => response.kind === kind && response.tone === tone);
  if (has('check', 'bad')) return phrase('checks failed');
  if (has('review', 'bad')) return VERDICTS['changes-requested'].verdict;
  if (has('check', 'pending')) return phrase('checks running');
  if (has('review', 'good')) return VERDICTS.approved.verdict;
  return has('check', 'good') ? phrase('checks passed') : PULL_REQUEST_STATES.open;
}

/** A forge's link, if it leads to a web page. Any other scheme could run a command or open a file. */
export function webAddress(url = ''): string | undefined {
  const parsed = URL.canParse(url) ? new URL(url) : undefined;
  return parsed?.protocol === 'https:' || parsed?.protocol === 'http:' ? parsed.href : undefined;
}

/** Where the mission was pushed to, as people write it: `origin/tower/m1`. */
export function pushedTo({ pushed, worktree }: Pick<MissionView, 'pushed' | 'worktree'>): string | undefined {
  return pushed && [pushed.remote, pushed.branch ?? worktree?.branch].filter(Boolean).join('/');
}
