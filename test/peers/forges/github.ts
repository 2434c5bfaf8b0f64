import assert from 'node:assert/strict';
import { createHash, randomBytes } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { text as readText } from 'node:stream/consumers';
import { listen } from '../../support/loopback';
import { Description } from './github-description';
import { type Answer, NOT_FOUND, operations, refusal } from './github-operations';
import { GitHubRepository } from './github-repository';
import { STATUS_WORDS, type TestForge } from './test-forge';

const API_ROOT = '/api/v3';
const VERDICTS = { approved: 'APPROVED', 'changes-requested': 'CHANGES_REQUESTED', commented: 'COMMENTED' };

export interface CheckRun {
  name: string;
  /** Without one it is still running. */
  conclusion?: string;
  /** Makes it a job of GitHub Actions. */
  log?: string;
  /** Makes it the one job of a new run of this workflow. */
  workflow?: number;
  output?: { title?: string; summary?: string; text?: string };
}

/** It answers from this process, so a test must not block while another process calls it. */
export interface GitHubStandIn extends TestForge {
  /** Every request to the API. The status is 0 while it is down. */
  requests: { method: string; path: string; status: number; at: number }[];
  /** Requests and replies that GitHub's description does not allow. It must stay empty. */
  invalid: string[];
  repository: GitHubRepository;
  /** Refuses every request for so long. */
  limitRate(seconds: number, kind?: 'primary' | 'secondary'): void;
  /** Drops every connection. Git still reaches the repository. */
  goDown(): void;
  comeUp(): void;
  /** Open ones by other people, newer than all so far. `pullRequests` leaves them out. */
  addOtherPullRequests(count: number): void;
  addCheckRun(commit: string, run: CheckRun): void;
}

export async function startGitHub(): Promise<GitHubStandIn> {
  const description = await Description.load();
  const repository = new GitHubRepository();
  const token = `ghp_${randomBytes(18).toString('hex')}`;
  const requests: GitHubStandIn['requests'] = [];
  const invalid: string[] = [];
  let limit = { until: 0, kind: 'primary' };
  let isDown = false;

  // GitHub keeps logs on another host, which must never see the token.
  const logs = await listen(({ url, headers }, response) => {
    if (headers.authorization) invalid.push('The token followed a redirect.');
    response.end(repository.runs.find(({ run }) => url === `/${run.id}`)?.log);
  });
  const answers = operations(repository, logs.url);

  function turnedAway({ headers }: IncomingMessage): Answer | undefined {
    if (headers.authorization?.replace(/^(token|bearer) /i, '') !== token) {
      return refusal(401, 'Bad credentials');
    }
    const seconds = Math.ceil((limit.until - Date.now()) / 1000);
    if (seconds <= 0) return undefined;
    if (limit.kind === 'secondary') {
      return {
        ...refusal(403, 'You have exceeded a secondary rate limit.'),
        headers: { 'retry-after': `${seconds}` },
      };
    }
    const reset = `${Math.floor(repository.now() / 1000) + seconds}`;
    const spent = { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': reset };
    return { ...refusal(403, 'API rate limit exceeded for user ID 1.'), headers: spent };
  }

  function answer(request: IncomingMessage, text: string): Answer {
    const { method = '', headers } = request;
    const url = new URL(request.url!, api.url);
    const complain = (faults: string[]) =>
      invalid.push(...faults.map((fault) => `${method} ${request.url}: ${fault}`));
    const body = text ? JSON.parse(text) : undefined;
    const path = url.pathname.startsWith(API_ROOT) ? url.pathname.slice(API_ROOT.length) : '';
    const operation = description.find(method, path, url.searchParams, body);
    assert.ok(operation && answers[operation.id], 'The stand-in has no such operation.');
    complain(operation.faultsOfRequest);
    if (!headers['user-agent'] || headers['x-github-api-version'] !== '2022-11-28') {
      complain(['a header is missing']);
    }

    repository.followPushes();
    const { parameters } = operation;
    const isKnown = parameters.owner === 'team' && parameters.repo === 'project';
    const given =
      turnedAway(request) ?? (isKnown ? answers[operation.id]({ url, parameters, body }) : NOT_FOUND);
    const completed = operation.complete(given.status, given.body);
    complain(completed.faults);
    if (method !== 'GET' || given.status !== 200) return { ...given, body: completed.body };
    const etag = `W/"${createHash('sha1').update(JSON.stringify(completed.body)).digest('hex')}"`;
    const tagged = { ...given.headers, etag };
    return headers['if-none-match'] === etag
      ? { status: 304, headers: tagged }
      : { status: 200, headers: tagged, body: completed.body };
  }

  const api = await listen(async (request, response) => {
    const entry = { method: request.method!, path: request.url!, status: 0, at: Date.now() };
    requests.push(entry);
    if (isDown) return void request.socket.destroy();
    try {
      const { status, headers, body } = answer(request, await readText(request));
      entry.status = status;
      const date = new Date(repository.now()).toUTCString();
      response.writeHead(status, { date, 'content-type': 'application/json; charset=utf-8', ...headers });
      response.end(JSON.stringify(body));
    } catch (error) {
      if (!request.errored) invalid.push(`${request.method} ${request.url}: ${error}`);
      response.writeHead(500).end();
    }
  });

  /** The pull request, as it is after all pushes so far, marked as changed now. */
  function touch(number: number) {
    repository.followPushes();
    return Object.assign(repository.pull(number)!, { updated: repository.stamp() });
  }

  const review: TestForge['review'] = async (number, { by, state, text = '', comments = [] }) => {
    const pull = touch(number);
    const [id, common] = [repository.nextId(), { user: { login: by }, commit_id: pull.head }];
    pull.reviews.push({ ...common, id, state: VERDICTS[state], body: text, submitted_at: pull.updated });
    for (const { file: path, line, text: body } of comments) {
      const place = { path, line, original_line: line, pull_request_review_id: id };
      pull.comments.push({ ...common, ...place, id: repository.nextId(), body, created_at: pull.updated });
    }
  };

  return {
    remoteUrl: repository.pathOf('team'),
    config: { 'forge.kind': 'github', 'forge.url': api.url },
    // Any host but GitHub's own counts as an Enterprise Server.
    env: { GH_ENTERPRISE_TOKEN: token },
    token,
    requests,
    invalid,
    repository,
    review,
    async reply(number, by, text) {
      const { comments } = repository.pull(number)!;
      const [{ id, path: file, line }] = comments;
      await review(number, { by, state: 'commented', comments: [{ file, line, text }] });
      comments.at(-1).in_reply_to_id = id;
    },
    async setStatus(commit, context, state, text) {
      const status = {
        id: repository.nextId(),
        context,
        state: STATUS_WORDS[state],
        description: text ?? null,
      };
      repository.statuses.push({ commit, status });
    },
    addCheckRun(commit, { name, conclusion = null, log, workflow, output = {} }) {
      const app = { slug: (log ?? workflow) === undefined ? 'other-ci' : 'github-actions' };
      const suite = { id: workflow ? repository.nextId() : 0 };
      if (workflow) {
        repository.workflowRuns?.push({ head_sha: commit, check_suite_id: suite.id, workflow_id: workflow });
      }
      const status = conclusion ? 'completed' : 'in_progress';
      repository.runs.push({
        log,
        run: {
          id: repository.nextId(),
          head_sha: commit,
          name,
          status,
          conclusion,
          output,
          app,
          check_suite: suite,
        },
      });
    },
    merge: async (number, method) => assert.equal(repository.merge(touch(number), method), undefined),
    close: async (number) => void (touch(number).state = 'closed'),
    protect: async (branch) => repository.protect(branch),
    fork: async () => repository.fork('dev'),
    async pullRequests() {
      repository.followPushes();
      return repository.pulls
        .filter(({ owner }) => owner !== 'other')
        .map(({ number, state, title, body, base, branch, head }) => ({
          number,
          state,
          title,
          body,
          base,
          branch,
          head,
        }));
    },
    addOtherPullRequests(count) {
      for (let index = 0; index < count; index += 1) {
        const branch = `other-${repository.nextId()}`;
        repository.add({
          title: branch,
          body: '',
          base: 'main',
          owner: 'other',
          branch,
          head: 'a'.repeat(40),
        });
      }
    },
    limitRate: (seconds, kind = 'primary') => void (limit = { until: Date.now() + seconds * 1000, kind }),
    goDown: () => void (isDown = true),
    comeUp: () => void (isDown = false),
    stop: async () => void (await Promise.all([api.stop(), logs.stop()])),
  };
}
