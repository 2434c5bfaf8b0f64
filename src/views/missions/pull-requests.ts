import { l10n } from 'vscode';
import { clip, printable } from '../../platform/text';
import {
  PULL_REQUEST_STATES,
  type PullRequestView,
  type Response,
  responsesTo,
  webAddress,
} from '../../tower/queries/pull-request-standing';
import { translated } from '../ui/remedies';

/** A check or a review, as the tree, the page and the question before a merge show it. */
export interface ResponseLine extends Pick<Response, 'tone'> {
  icon: string;
  name: string;
  verdict: string;
  commit: string;
  /** The check's name as the forge has it, where it has a page to open. */
  check?: string;
}

const ICONS: Record<Response['kind'], Record<Response['tone'], string>> = {
  check: { good: 'pass', bad: 'error', pending: 'clock', neutral: 'history' },
  review: { good: 'pass', bad: 'request-changes', pending: 'clock', neutral: 'comment' },
};

export const STATE_ICONS: Record<PullRequestView['state'], string> = {
  open: 'git-pull-request',
  closed: 'git-pull-request-closed',
  merged: 'git-merge',
};

export function responseLines(pullRequest: PullRequestView): ResponseLine[] {
  return responsesTo(pullRequest).map(({ kind, name, tone, verdict, commit, url }) => {
    const shown = clip(printable(name).replace(/\s+/g, ' '), 100);
    return {
      tone,
      icon: ICONS[kind][tone],
      name: kind === 'review' ? l10n.t('Review by {0}', shown) : shown,
      verdict: translated(verdict),
      commit: commit.slice(0, 8),
      check: webAddress(url) && name,
    };
  });
}

export function stateAtHead({ state, head }: PullRequestView): string {
  return l10n.t('{0} at {1}', translated(PULL_REQUEST_STATES[state]), head.slice(0, 8));
}
