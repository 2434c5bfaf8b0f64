import type { MergeOrder } from '../../../src/forges/forge';
import type { Parameters } from './github-description';
import type { GitHubRepository, Pull } from './github-repository';

export interface Answer {
  status: number;
  body?: unknown;
  headers?: Record<string, string>;
}

interface Asked {
  url: URL;
  parameters: Parameters;
  body: Record<'title' | 'body' | 'base' | 'head' | 'sha', string> & { merge_method?: MergeOrder['method'] };
}

/** Far fewer than a client asks for, so that it has to follow the links. */
const PAGE_SIZE = 3;
const PERMISSIONS: Record<string, string> = {
  team: 'admin',
  dev: 'write',
  writer: 'write',
  outsider: 'read',
};

export const refusal = (status: number, message: string): Answer => ({ status, body: { message } });
export const NOT_FOUND = refusal(404, 'Not Found');

/** What the stand-in answers, by GitHub's names for its operations. */
export function operations(repository: GitHubRepository, logsUrl: string) {
  const onPull = (answer: (pull: Pull, asked: Asked) => Answer) => (asked: Asked) => {
    const pull = repository.pull(asked.parameters.pull_number);
    return pull ? answer(pull, asked) : NOT_FOUND;
  };
  const runWith = (id: number) => repository.runs.find(({ run }) => run.id === id);
  const invalid = (error: object): Answer => ({
    status: 422,
    body: { message: 'Validation Failed', errors: [{ resource: 'PullRequest', ...error }] },
  });

  const table: Record<string, (asked: Asked) => Answer> = {
    'pulls/list'(asked) {
      const { state = 'open', base, head, sort = 'created', direction } = asked.parameters;
      const pulls = repository.pulls
        .filter((pull) => state === 'all' || (pull.state === 'open') === (state === 'open'))
        .filter((pull) => (!base || pull.base === base) && (!head || `${pull.owner}:${pull.branch}` === head))
        .sort((a, b) => (sort === 'updated' ? a.updated.localeCompare(b.updated) : 0));
      if ((direction ?? (sort === 'created' ? 'desc' : 'asc')) === 'desc') pulls.reverse();
      return page(asked, pulls, (some) => some.map((pull) => shown(pull, asked)));
    },
    'pulls/create'(asked) {
      const { title, body = '', base, head: label } = asked.body;
      const [branch, owner = 'team'] = label.split(':').reverse();
      const [head, baseTip] = [repository.tips(owner).get(branch), repository.tips('team').get(base)];
      if (!head || !baseTip) return invalid({ field: head ? 'base' : 'head', code: 'invalid' });
      if (head === baseTip) {
        return invalid({ code: 'custom', message: `No commits between ${base} and ${branch}` });
      }
      const isSame = (pull: Pull) => pull.owner === owner && pull.branch === branch && pull.base === base;
      if (repository.pulls.some((pull) => pull.state === 'open' && isSame(pull))) {
        return invalid({ code: 'custom', message: `A pull request already exists for ${owner}:${branch}.` });
      }
      const pull = repository.add({ title, body, base, owner, branch, head });
      repository.keepHead(pull);
      return { status: 201, body: shown(pull, asked) };
    },
    'pulls/get': onPull((pull, asked) => ({ status: 200, body: shown(pull, asked) })),
    'pulls/update': onPull((pull, asked) => {
      Object.assign(pull, asked.body, { updated: repository.stamp() });
      return { status: 200, body: shown(pull, asked) };
    }),
    'pulls/merge': onPull((pull, { body }) => {
      if (body.sha && body.sha !== pull.head) {
        return refusal(409, 'Head branch was modified. Review and try the merge again.');
      }
      const reason = repository.merge(pull, body.merge_method ?? 'merge');
      return reason
        ? refusal(405, reason)
        : {
            status: 200,
            body: { merged: true, sha: pull.mergedCommit, message: 'Pull Request successfully merged' },
          };
    }),
    'pulls/list-reviews': onPull((pull, asked) => page(asked, pull.reviews)),
    'pulls/list-review-comments': onPull((pull, asked) => page(asked, pull.comments)),
    'repos/get-combined-status-for-ref'(asked) {
      const { ref: sha } = asked.parameters;
      const all = repository.latestStatuses(sha);
      const has = (state: string) => all.some((status) => status.state === state);
      const state = has('failure') ? 'failure' : has('pending') || all.length === 0 ? 'pending' : 'success';
      return page(asked, all, (statuses) => ({ state, sha, statuses, total_count: all.length }));
    },
    'checks/list-for-ref'(asked) {
      const all = repository.runs
        .map(({ run }) => run)
        .filter((run) => run.head_sha === asked.parameters.ref);
      return page(asked, all.reverse(), (some) => ({ total_count: all.length, check_runs: some }));
    },
    'actions/list-workflow-runs-for-repo'(asked) {
      const all = repository.workflowRuns?.filter((run) => run.head_sha === asked.parameters.head_sha);
      return all
        ? page(asked, all, (some) => ({ total_count: all.length, workflow_runs: some }))
        : refusal(403, 'Resource not accessible by personal access token');
    },
    'checks/get'({ parameters }) {
      const found = runWith(parameters.check_run_id);
      return found ? { status: 200, body: found.run } : NOT_FOUND;
    },
    'actions/download-job-logs-for-workflow-run': ({ parameters: { job_id: id } }) =>
      runWith(id)?.log === undefined ? NOT_FOUND : { status: 302, headers: { location: `${logsUrl}/${id}` } },
    'repos/get-collaborator-permission-level'({ parameters: { username: login } }) {
      const permission = PERMISSIONS[login];
      return permission
        ? { status: 200, body: { permission, role_name: permission, user: { login } } }
        : NOT_FOUND;
    },
  };
  return table;
}

function page<T>({ url, parameters }: Asked, all: T[], wrap = (some: T[]): unknown => some): Answer {
  const { page: number = 1, per_page: asked = 30 } = parameters;
  const size = Math.min(asked, PAGE_SIZE);
  const next = new URL(url);
  next.searchParams.set('page', `${number + 1}`);
  return {
    status: 200,
    body: wrap(all.slice((number - 1) * size, number * size)),
    headers: all.length > number * size ? { link: `<${next}>; rel="next"` } : {},
  };
}

function shown(pull: Pull, { url }: Asked) {
  const { number, state, title, body, updated, owner, branch } = pull;
  return {
    number,
    title,
    body: body || null,
    html_url: `${url.origin}/team/project/pull/${number}`,
    state: state === 'open' ? 'open' : 'closed',
    updated_at: updated,
    merged_at: state === 'merged' ? updated : null,
    // Before the merge, GitHub names a trial merge.
    merge_commit_sha: pull.mergedCommit ?? 'f'.repeat(40),
    base: { ref: pull.base, repo: { full_name: 'team/project' } },
    head: {
      ref: branch,
      label: `${owner}:${branch}`,
      sha: pull.head,
      repo: { full_name: `${owner}/project` },
    },
  };
}
