import { CodedError } from '../../platform/errors';
import { phrase } from '../../platform/phrase';
import { step } from '../../platform/remedy';
import { type Git, hasSucceeded } from '../git/git';
import type { Tip } from '../git/history';
import { branchRef } from '../git/refs';
import { fetchRef, type RefFetch, withoutPrompts } from '../git/remotes';
import { RemoteSettings, tipOfRef, type Upstream, upstreamName } from '../git/upstream';
import type { Context } from '../runtime/context';
import { noRemote, transferError } from './failures';

/** Fetches the branch that a base follows, and no other. */
export async function fetchUpstream(context: Context, base: string): Promise<Required<Upstream>> {
  const settings = await RemoteSettings.read(context.git);
  const upstream = settings.upstreamOf(base);
  if (!upstream) throw settings.remotes.length === 0 ? noRemote() : noUpstream(base);
  context.progress(`Fetching ${upstreamName(upstream)}`);
  const tip = await fetchTip(withoutPrompts(forTransfer(context)), settings, upstream);
  if (tip) return { ...upstream, tip };
  const { remote, branch } = upstream;
  throw new CodedError('git-failed', `The remote ${remote} has no branch ${branch}.`, {
    steps: [
      step(phrase('If it is new, publish it with `git push --set-upstream {0} {1}`.', remote, base)),
      step('If it has another name there, say so with `git branch --set-upstream-to`.'),
    ],
  });
}

/** A git for reaching a remote: it has the caller's credentials, and ends with the call or at the deadline. */
export function forTransfer({ git, config, signal, environment }: Context): Git {
  return git.with({ timeoutMs: config['merge.timeoutMs'], signal, inherited: environment });
}

/** Where a remote's branch is now, with its objects fetched. Undefined where the remote has no such branch. */
export async function fetchTip(
  git: Git,
  settings: RemoteSettings,
  upstream: Upstream,
  source = upstream.remote,
): Promise<Tip | undefined> {
  return fetchInto(git, upstream.remote, {
    source,
    ref: branchRef(upstream.branch),
    into: settings.trackingRef(upstream),
  });
}

/** GitHub and Gitea both keep a pull request's last commit under this name, also once its branch is deleted. */
export async function fetchPullRequest(
  context: Context,
  base: string,
  number: number,
  into: string,
): Promise<void> {
  const source = (await RemoteSettings.read(context.git)).upstreamOf(base)?.remote;
  if (source === undefined) return;
  await fetchInto(withoutPrompts(forTransfer(context)), source, {
    source,
    ref: `refs/pull/${number}/head`,
    into,
  });
}

async function fetchInto(git: Git, remote: string, fetch: RefFetch): Promise<Tip | undefined> {
  const outcome = await fetchRef(git, fetch);
  if (hasSucceeded(outcome)) return tipOfRef(git.with({ signal: undefined }), fetch.into);
  if (!outcome.stopped && /^fatal: couldn't find remote ref/im.test(outcome.output)) return undefined;
  throw transferError('fetch', remote, outcome);
}

function noUpstream(base: string): CodedError {
  return new CodedError(
    'invalid-argument',
    `${base} follows no branch of a remote. Name one with \`git branch --set-upstream-to=<remote>/<branch> ${base}\`.`,
  );
}
