import { render } from '../../platform/phrase';
import {
  PULL_REQUEST_STATES,
  type PullRequestView,
  type Response,
  responsesTo,
} from '../../tower/queries/pull-request-standing';
import { oneLine, type Screen, type Span } from './screen';
import { shortCommit } from './wording';

const MARKS: Record<Response['tone'], Span> = {
  good: ['green', '✓'],
  bad: ['red', '✗'],
  pending: ['yellow', '…'],
  neutral: ['dim', '-'],
};

const ACTIONS = {
  opened: 'Opened pull request',
  updated: 'Updated pull request',
  unchanged: 'Nothing is new for pull request',
  merged: 'The forge has merged pull request',
  forgotten: 'Tower no longer follows pull request',
};

interface Outcome extends Pick<PullRequestView, 'number' | 'url'> {
  missionId: string;
  action: keyof typeof ACTIONS;
}

export function showOutcome(screen: Screen, { missionId, action, number, url }: Outcome): void {
  screen.done(`${ACTIONS[action]} #${number} of ${missionId}: ${oneLine(url)}`);
}

export function showPullRequest(screen: Screen, pullRequest: PullRequestView): void {
  const { number, state, head, url } = pullRequest;
  screen.line(
    ['bold', `\nPull request #${number}`],
    `  ${render(PULL_REQUEST_STATES[state])} at ${shortCommit(head)}`,
  );
  screen.indented(oneLine(url));
  showResponses(screen, pullRequest);
}

export function showResponses(screen: Screen, pullRequest: PullRequestView): void {
  screen.lines(
    responsesTo(pullRequest).map(({ kind, name, tone, verdict, commit, url = '' }) => [
      '  ',
      MARKS[tone],
      ` ${kind === 'check' ? 'check' : 'review by'} ${oneLine(name)}: ${render(verdict)}`,
      ['dim', `  ${shortCommit(commit)}  ${tone === 'bad' ? oneLine(url) : ''}`.trimEnd()],
    ]),
  );
}
