import type { Forge } from '../../forges/forge';
import { CodedError } from '../../platform/errors';
import { forgeSettings } from '../config/forge';
import { remoteUrl, type Upstream, upstreamOf } from '../git/upstream';
import type { Mission } from '../model/records';
import { goesByPullRequest, isOpen } from '../rules/lifecycle';
import type { Context } from '../runtime/context';
import type { Ledger } from '../store/ledger';

/** The forge of the remote that holds this base. */
export async function forgeOf(context: Context, base: string): Promise<Forge> {
  const { git, config, environment, signal, openForge } = context;
  if (!openForge) throw new CodedError('tool-internal', 'This Tower was opened without a way to a forge.');
  const settings = forgeSettings(config);
  const { remote } = await requireUpstream(context, base);
  return openForge({
    remoteUrl: await remoteUrl(git, remote, 'fetch'),
    ...settings,
    // A host that was started with a token uses it for callers that have none.
    environment: { ...process.env, ...environment },
    signal,
  });
}

export async function requireUpstream({ git }: Context, base: string): Promise<Upstream> {
  const upstream = await upstreamOf(git, base);
  if (upstream) return upstream;
  throw new CodedError(
    'invalid-argument',
    `${base} has no remote to open a pull request on. Add one with \`git remote add\`, and push ${base} to it with \`git push -u\`.`,
  );
}

/** Throws where these missions could get no pull request, so that no worker is paid before that shows. */
export async function assertForgeIsSetUp(
  context: Context,
  ledger: Ledger,
  missions: readonly Mission[],
): Promise<void> {
  const waiting = missions.filter((mission) => isOpen(mission) && goesByPullRequest(mission, context.config));
  for (const base of new Set(waiting.map((mission) => ledger.baseOf(mission)))) await forgeOf(context, base);
}
