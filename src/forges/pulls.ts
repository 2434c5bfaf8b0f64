import { LRUCache } from 'lru-cache';
import * as z from 'zod';
import { onStatus } from './failures';
import type { PullRequest } from './forge';
import { digest } from './memory';

// What GitHub and Gitea have in common, since Gitea's pull requests are modelled on GitHub's.

export const webAddress = z.url({ protocol: /^https?$/ });
export const time = z.iso.datetime({ offset: true }).transform((text) => Date.parse(text));
export const optionalText = z
  .string()
  .nullish()
  .transform((text) => text ?? '');
/** An account that was deleted has no name. */
export const login = z
  .object({ login: z.string() })
  .nullish()
  .transform((user) => user?.login ?? '');
const commitId = z.string().regex(/^[0-9a-f]{40,64}$/);

export const pullReply = z.object({
  number: z.int(),
  html_url: webAddress,
  state: z.enum(['open', 'closed']),
  title: z.string(),
  body: optionalText,
  updated_at: time,
  merged_at: z.string().nullish(),
  merge_commit_sha: commitId.or(z.literal('')).nullish(),
  base: z.object({ ref: z.string() }),
  head: z.object({
    ref: z.string(),
    sha: commitId.or(z.literal('')),
    repo: z.object({ full_name: z.string() }).nullish(),
  }),
});
export type PullReply = z.infer<typeof pullReply>;

/** A pull request as one reply showed it. Both times are by the forge's clock. */
export interface Sighting {
  pull: PullRequest;
  updatedAt: number;
  seenAt: number;
}

/** Times come in whole seconds, and a reply is dated a little after its content was read. */
const BLUR_MS = 2000;

/**
 * A second change within the same second leaves `updated_at` as it is. So a revision that was seen that soon is
 * marked, and differs from the one that a later look gives. `signs` are whatever else tells of a change.
 */
export function sighting(reply: PullReply, seenAt: number, signs: unknown[] = []): Sighting {
  const { number, title, body, updated_at: updatedAt } = reply;
  const state = reply.merged_at ? 'merged' : reply.state;
  const [base, head] = [reply.base.ref, reply.head.sha];
  const content = digest(updatedAt, state, base, state === 'open' && head, title, body, ...signs);
  const revision = seenAt - updatedAt < BLUR_MS ? `${content}-fresh` : content;
  // While it is open, GitHub names a trial merge here.
  const merged = state === 'merged' && reply.merge_commit_sha && { mergedCommit: reply.merge_commit_sha };
  const pull = { number, url: reply.html_url, state, title, body, base, head, revision, ...merged } as const;
  return { pull, updatedAt, seenAt };
}

export interface PullSource {
  key: string;
  /** One page of all pull requests, open or not, with the last updated first. */
  recent(): Promise<Sighting[]>;
  one(number: number): Promise<Sighting>;
}

const sightings = new LRUCache<string, Sighting>({
  maxSize: 8 * 2 ** 20,
  sizeCalculation: ({ pull }) => pull.body.length + 1024,
});

export async function readPull(source: PullSource, number: number): Promise<PullRequest> {
  const now = await source.one(number);
  sightings.set(`${source.key} ${number}`, now);
  return now.pull;
}

/**
 * A change moves a pull request to the top of the recent ones. So one that is not among them is as it was last
 * seen, provided that they reach back to before then. Only otherwise is it read by itself.
 */
export async function changedPulls(
  source: PullSource,
  revisions: ReadonlyMap<number, string>,
): Promise<PullRequest[]> {
  if (revisions.size === 0) return [];
  const recent = await source.recent();
  const oldest = recent.at(-1);
  const changed: PullRequest[] = [];
  for (const [number, revision] of revisions) {
    const key = `${source.key} ${number}`;
    const last = sightings.get(key);
    const isAsLastSeen =
      last && oldest && last.seenAt - Math.max(oldest.updatedAt, last.updatedAt) >= BLUR_MS;
    const now =
      recent.find(({ pull }) => pull.number === number) ??
      (isAsLastSeen
        ? { ...last, seenAt: oldest.seenAt }
        : await source.one(number).catch(onStatus([404], last && deleted(last))));
    if (!now) continue;
    sightings.set(key, now);
    if (now.pull.revision !== revision) changed.push(now.pull);
  }
  return changed;
}

/** One that was deleted must not keep the news of the others from coming through. */
function deleted(last: Sighting): Sighting {
  const state = last.pull.state === 'merged' ? 'merged' : 'closed';
  return { ...last, pull: { ...last.pull, state, revision: 'deleted' } };
}
