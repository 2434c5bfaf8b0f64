import { LRUCache } from 'lru-cache';
import * as z from 'zod';
import { onStatus } from './failures';
import type { GitHubApi } from './github-api';
import type { Workflows } from './github-checks';
import { digest } from './memory';

const workflowRunReply = z.object({ check_suite_id: z.number().optional(), workflow_id: z.number() });

/** A suite never changes its workflow. */
const complete = new LRUCache<string, Workflows>({ max: 1000 });
/** The token may get the right to read Actions, or GitHub may list the run later. */
const incomplete = new LRUCache<string, Workflows>({ max: 1000, ttl: 10 * 60_000 });

/** The workflows of these suites of a commit, as far as the token may read them. `key` is the connection's. */
export async function workflowsOf(
  api: GitHubApi,
  key: string,
  commit: string,
  suites: number[],
): Promise<Workflows> {
  if (suites.length === 0) return new Map();
  const asked = digest(key, suites);
  const known = complete.get(asked) ?? incomplete.get(asked);
  if (known) return known;
  const runs = await api
    .list('GET /actions/runs', { head_sha: commit }, z.array(workflowRunReply))
    .catch(onStatus([403, 404], []));
  const workflows = new Map(
    runs.flatMap(({ check_suite_id: suite, workflow_id: id }) =>
      suite === undefined ? [] : [[suite, id] as const],
    ),
  );
  (suites.every((suite) => workflows.has(suite)) ? complete : incomplete).set(asked, workflows);
  return workflows;
}
