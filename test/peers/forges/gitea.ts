import assert from 'node:assert/strict';
import { execFile, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { giteaProgram } from '../../../scripts/toolchain/tools';
import { freePort } from '../../../src/platform/ports';
import { killTree, TREE_MARK } from '../../../src/platform/process-tree';
import { eventually, scratchFolder } from '../../support/scratch';
import { STATUS_WORDS, type TestForge } from './test-forge';

const PASSWORD = 'password-for-tests';
const REPOSITORY = '/repos/team/project';
const EVENTS = { approved: 'APPROVED', 'changes-requested': 'REQUEST_CHANGES', commented: 'COMMENT' };

/** Loopback only, with nothing that reaches out, small pages, and a password hash that costs no time. */
const settings = (folder: string, port: number) => `
WORK_PATH = ${folder}
; Containers run tests as root, which Gitea refuses without this switch.
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
LOCAL_ROOT_URL = http://127.0.0.1:${port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2$1$16
DISABLE_WEBHOOKS = true
[api]
MAX_RESPONSE_ITEMS = 3
[cron]
ENABLED = false
[cron.update_checker]
ENABLED = false
[picture]
DISABLE_GRAVATAR = true
ENABLE_FEDERATED_AVATAR = false
[actions]
ENABLED = false
[oauth2]
ENABLED = false
[mirror]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
[queue]
TYPE = channel
; Otherwise a repository still counts as empty for a moment after its first push, and has no pull requests.
[queue.push_update]
TYPE = immediate
[i18n]
LANGS = en-US
NAMES = English
[log]
LEVEL = Warn
`;

async function launch() {
  const program = await giteaProgram();
  const folder = scratchFolder('gitea');
  const port = await freePort(new Set());
  const url = `http://127.0.0.1:${port}`;
  const config = join(folder, 'app.ini');
  writeFileSync(config, settings(folder, port));
  const mark = randomUUID();
  const options = { cwd: folder, env: { PATH: process.env.PATH, HOME: folder, [TREE_MARK]: mark } };
  const server = spawn(program, ['web', '--config', config], { ...options, detached: true });
  let output = '';
  for (const stream of [server.stdout, server.stderr]) stream.on('data', (chunk) => (output += chunk));
  const lastResort = () => server.kill('SIGKILL');
  process.once('exit', lastResort);
  await eventually('Gitea to start', async () => {
    assert.equal(server.exitCode, null, output);
    return (await fetch(`${url}/api/v1/version`).catch(() => undefined))?.ok;
  });
  const admin = ['--admin', '--username', 'team', '--password', PASSWORD, '--email', 'team@example.invalid'];
  await promisify(execFile)(program, ['admin', 'user', 'create', '--config', config, ...admin], options);
  const stop = async () => {
    await killTree({ pid: Number(server.pid), mark, expendable: true });
    process.off('exit', lastResort);
  };
  return { url, stop };
}

export async function startGitea() {
  const { url, stop } = await launch();
  const send = (user: string, method: string, path: string, body?: object) =>
    fetch(`${url}/api/v1${path}`, {
      method,
      headers: { authorization: `Basic ${btoa(`${user}:${PASSWORD}`)}`, 'content-type': 'application/json' },
      body: JSON.stringify(body),
    });
  const api = async (...request: Parameters<typeof send>) => {
    const response = await send(...request);
    const text = await response.text();
    assert.ok(response.ok, `${request[1]} ${request[2]}: ${response.status} ${text}`);
    return text && JSON.parse(text);
  };
  const inRepository = (user: string, method: string, path: string, body?: object) =>
    api(user, method, REPOSITORY + path, body);

  await api('team', 'POST', '/user/repos', { name: 'project', private: true, default_branch: 'main' });
  for (const [username, permission] of Object.entries({ dev: 'write', writer: 'write', outsider: 'read' })) {
    const account = { username, password: PASSWORD, email: `${username}@example.invalid` };
    await api('team', 'POST', '/admin/users', { ...account, must_change_password: false });
    await inRepository('team', 'PUT', `/collaborators/${username}`, { permission });
  }
  const grant = { name: 'tower', scopes: ['write:repository'] };
  const { sha1: token } = await api('dev', 'POST', '/users/dev/tokens', grant);
  const remoteOf = (owner: string) => `${url.replace('//', `//dev:${PASSWORD}@`)}/${owner}/project.git`;

  const forge: TestForge = {
    remoteUrl: remoteOf('team'),
    config: { 'forge.kind': 'gitea', 'forge.url': url },
    env: { GITEA_TOKEN: token },
    token,
    stop,
    setStatus: (commit, context, state, description) =>
      inRepository('writer', 'POST', `/statuses/${commit}`, {
        context,
        state: STATUS_WORDS[state],
        description,
      }),
    async review(number, { by, state, text = '', comments = [] }) {
      const { head } = await inRepository(by, 'GET', `/pulls/${number}`);
      await inRepository(by, 'POST', `/pulls/${number}/reviews`, {
        event: EVENTS[state],
        body: text,
        commit_id: head.sha,
        comments: comments.map(({ file, line, text: body }) => ({ path: file, new_position: line, body })),
      });
    },
    // The API has no way to reply, so this fills in the page's form.
    async reply(number, by, content) {
      const reviews = await inRepository(by, 'GET', `/pulls/${number}/reviews`);
      const review = reviews.find((each) => each.comments_count > 0);
      const [first] = await inRepository(by, 'GET', `/pulls/${number}/reviews/${review.id}/comments`);
      const visit = browser(url);
      await visit('/user/login', { user_name: by, password: PASSWORD });
      await visit(`/team/project/pulls/${number}`);
      await visit(`/team/project/pulls/${number}/files/reviews/comments`, {
        ...{
          origin: 'timeline',
          side: 'proposed',
          single_review: 'true',
          latest_commit_id: review.commit_id,
        },
        ...{ content, path: first.path, line: first.position, reply: review.id },
      });
    },
    async merge(number, method) {
      // Gitea tests a merge in the background, and refuses until it has.
      await eventually('Gitea to merge', async () => {
        const response = await send('writer', 'POST', `${REPOSITORY}/pulls/${number}/merge`, { Do: method });
        const text = await response.text();
        assert.ok(response.ok || text.includes('try again later'), `${response.status} ${text}`);
        return response.ok;
      });
    },
    close: (number) => inRepository('writer', 'PATCH', `/pulls/${number}`, { state: 'closed' }),
    protect: (branch) =>
      inRepository('team', 'POST', '/branch_protections', {
        rule_name: branch,
        enable_status_check: true,
        status_check_contexts: ['ci'],
      }),
    async fork() {
      await inRepository('dev', 'POST', '/forks', {});
      return remoteOf('dev');
    },
    async pullRequests() {
      const pulls = [];
      for (let page = 1; pulls.length === (page - 1) * 3; page += 1) {
        pulls.push(...(await inRepository('team', 'GET', `/pulls?state=all&limit=3&page=${page}`)));
      }
      return pulls
        .sort((a, b) => a.number - b.number)
        .map(({ number, merged, state, title, body, base, head }) => ({
          ...{ number, state: merged ? 'merged' : state, title, body },
          ...{ base: base.ref, branch: head.label, head: head.sha },
        }));
    },
  };
  return { ...forge, api };
}

/** Gets pages and posts forms, keeping cookies. */
function browser(url: string) {
  const cookies = new Map<string, string>();
  return async (path: string, form?: Record<string, string>) => {
    const response = await fetch(url + path, {
      redirect: 'manual',
      headers: { cookie: [...cookies].map((cookie) => cookie.join('=')).join('; ') },
      ...(form && {
        method: 'POST',
        body: new URLSearchParams({ ...form, _csrf: cookies.get('_csrf') ?? '' }),
      }),
    });
    assert.ok(response.status < 400, `${path}: ${response.status} ${await response.text()}`);
    for (const cookie of response.headers.getSetCookie()) {
      const [, name, value] = /^([^=]+)=([^;]*)/.exec(cookie)!;
      cookies.set(name, value);
    }
  };
}
