import { branchRef } from '../git/refs';
import { RemoteSettings } from '../git/upstream';
import type { Mission } from '../model/records';
import { mapRef } from '../rules/refspecs';
import type { Context } from '../runtime/context';
import { requireWorktree } from '../worktrees/location';
import { noRemote } from './failures';

export interface PushTarget {
  remote: string;
  /** Its name there. */
  branch: string;
}

/** Where a mission went before, else where git would push its branch. Never to a base. */
export async function pushTargetOf(
  context: Context,
  mission: Mission,
  base: string,
  namedRemote?: string,
): Promise<PushTarget> {
  const { pushed } = mission;
  const own = (mission.worktree ?? (await requireWorktree(context, mission))).branch;
  const [settings, ledger] = await Promise.all([RemoteSettings.read(context.git), context.store.read()]);
  const { remotes } = settings;
  const choices = [
    pushed?.remote,
    settings.get(`branch.${own}.pushremote`),
    settings.get(`branch.${base}.pushremote`),
    settings.get('remote.pushdefault'),
    settings.get(`branch.${own}.remote`),
    settings.upstreamOf(base)?.remote,
    'origin',
    ...remotes,
  ];
  const remote = namedRemote ?? choices.find((name) => name !== undefined && remotes.includes(name));
  if (remote === undefined || !remotes.includes(remote)) throw noRemote(namedRemote);
  // A remote that was renamed still has the branch under the name that it was given.
  if (pushed && (pushed.remote === remote || !remotes.includes(pushed.remote))) {
    return { remote, branch: pushed.branch ?? own };
  }
  const bases = [base, ledger.base].flatMap((name) => [name, settings.upstreamOf(name)?.branch]);
  const mapped = mappedName(settings, remote, own);
  return { remote, branch: mapped === undefined || bases.includes(mapped) ? own : mapped };
}

function mappedName(settings: RemoteSettings, remote: string, branch: string): string | undefined {
  const followsUpstream =
    ['upstream', 'tracking'].includes(settings.get('push.default') ?? '') &&
    settings.get(`branch.${branch}.remote`) === remote;
  const ref =
    mapRef(settings.all(`remote.${remote}.push`), branchRef(branch)) ??
    (followsUpstream ? settings.get(`branch.${branch}.merge`) : undefined);
  return /^refs\/heads\/(.+)$/.exec(ref ?? '')?.[1];
}
