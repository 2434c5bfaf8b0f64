// Rebuilds a repository from its sample. test/fixtures/formats/README.md describes the samples.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { dirname, join } from 'node:path';
import { deflateSync } from 'node:zlib';
import { DEFAULT_ROOT } from '../../src/tower/worktrees/location';
import { Folder } from './repository';
import { scratchFolder } from './scratch';
import { TowerFixture } from './tower';

interface StoredRepository {
  files: Record<string, string>;
  indexes: Record<string, string>;
  objects: Record<string, [type: string, content: string]>;
}

const INDEX_LOCK = '/repo/.git/index.lock';

export function sampleFolder(name: string) {
  return new Folder(join(__dirname, '../fixtures/formats', name));
}

/** A Tower on a copy of the sample. Its locks name a process of this machine that has ended. */
export async function openSample(name: string) {
  const sample = sampleFolder(name);
  const { files, indexes, objects }: StoredRepository = JSON.parse(sample.read('repository.json'));
  const repo = new Folder(join(scratchFolder(), 'repo'));
  const localize = localizer(repo);
  const place = (path: string, content: string) => write(localize(path), localize(content));

  // A killed git's lock goes in last, because the index cannot be rebuilt while it is there.
  const { [INDEX_LOCK]: indexLock, ...others } = files;
  for (const [path, content] of Object.entries(others)) place(path, content);
  for (const path of filesIn(join(sample.path, 'dsh-tower'))) {
    place(`/repo/.git/dsh-tower/${path}`, sample.read(`dsh-tower/${path}`));
  }
  for (const [id, [type, content]] of Object.entries(objects)) writeObject(repo, id, type, content);
  for (const [path, entries] of Object.entries(indexes)) writeIndex(repo, dirname(localize(path)), entries);
  if (indexLock !== undefined) place(INDEX_LOCK, indexLock);
  return TowerFixture.on(repo);
}

export function filesIn(folder: string) {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) =>
    statSync(join(folder, name)).isFile(),
  );
}

function localizer(repo: Folder) {
  // Tower finds a landing's worktree by this rule, since the state does not record it.
  const hash = createHash('sha256').update(join(repo.path, '.git')).digest('hex').slice(0, 12);
  const worktrees = join(dirname(repo.path), DEFAULT_ROOT, hash);
  const ended = spawnSync('git', ['--version']).pid;
  return (text: string) =>
    text
      .replace(/\/(repo|mission-worktrees)\b/g, (neutral) => (neutral === '/repo' ? repo.path : worktrees))
      .replaceAll('"sample-host"', JSON.stringify(hostname()))
      .replace(/"pid":\d+/g, `"pid":${ended}`);
}

function write(path: string, content: string | Buffer) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
}

/** As a loose object, which needs no git process and no particular order. */
function writeObject(repo: Folder, id: string, type: string, content: string) {
  const body = type === 'tree' ? binaryTree(content) : Buffer.from(content);
  const object = Buffer.concat([Buffer.from(`${type} ${body.length}\0`), body]);
  assert.equal(createHash('sha1').update(object).digest('hex'), id);
  write(join(repo.path, '.git/objects', id.slice(0, 2), id.slice(2)), deflateSync(object));
}

function binaryTree(listing: string) {
  const entries = [...listing.matchAll(/^0?(\d+) \w+ (\w+)\t(.+)$/gm)];
  return Buffer.concat(
    entries.flatMap(([, mode, id, name]) => [Buffer.from(`${mode} ${name}\0`), Buffer.from(id, 'hex')]),
  );
}

function writeIndex(repo: Folder, gitDir: string, entries: string) {
  const link = join(gitDir, 'gitdir');
  const tree = new Folder(existsSync(link) ? dirname(readFileSync(link, 'utf8').trim()) : repo.path);
  execFileSync('git', ['update-index', '--index-info'], { cwd: tree.path, input: entries });
  // Without the files' sizes and times, git would take each of them for edited.
  tree.git('update-index', '-q', '--refresh');
}
