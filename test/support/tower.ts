import assert from 'node:assert/strict';
import { chmodSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createProgram } from '../../src/cli/program';
import { terminalVoice } from '../../src/cli/terminal/voice';
import type { CodedError } from '../../src/platform/errors';
import { isPerson, TERMINAL } from '../../src/tower/model/callers';
import type { OperationName } from '../../src/tower/registry';
import { TOOL_VOICE } from '../../src/tower/tools';
import { type CallOptions, Tower, type TowerOptions } from '../../src/tower/tower';
import { keepingContract } from './contract';
import type { Answer, Arguments, Success } from './operation-types';
import { createRepository, Folder } from './repository';

type Files = Record<string, string | Buffer>;
type Draft = Partial<Extract<Arguments<'plan'>['missions'], unknown[]>[number]>;

const TERMINAL_VOICE = terminalVoice(createProgram());

/** A real repository with a Tower on it, and the steps that most tests share. */
export class TowerFixture {
  private constructor(
    readonly repo: Folder,
    readonly tower: Tower,
  ) {}

  static async create(files?: Record<string, string>, config?: object, options?: TowerOptions) {
    const fixture = await TowerFixture.on(createRepository(files), options);
    if (config) fixture.configure(config);
    return fixture;
  }

  static async on(repo: Folder, options?: TowerOptions) {
    return new TowerFixture(repo, await Tower.open(repo.path, options));
  }

  /** For the functions beneath the operations. */
  get project() {
    return this.tower['project'];
  }

  get stateDir() {
    return new Folder(this.tower.repository.stateDir);
  }

  configure(config: object) {
    this.stateDir.write({ 'config.json': JSON.stringify(config) });
  }

  /** Calls an operation as a person at the command line, unless told otherwise. */
  call<Name extends OperationName>(
    name: Name,
    args?: Arguments<Name>,
    caller = TERMINAL,
    options?: CallOptions,
  ) {
    return this.callUntyped(name, args, caller, options) as Promise<Answer<Name>>;
  }

  /** The same, where anything but success fails the test. */
  async must<Name extends OperationName>(name: Name, args?: Arguments<Name>, caller = TERMINAL) {
    const result = await this.callUntyped(name, args, caller);
    assert.ok(result.ok, `${name}: ${JSON.stringify(result)}`);
    return result as Success<Name>;
  }

  /** For input that is wrong on purpose, and for an operation that is chosen while the test runs. */
  async callUntyped(name: string, args: unknown = {}, caller = TERMINAL, options?: CallOptions) {
    const voice = isPerson(caller) ? TERMINAL_VOICE : TOOL_VOICE;
    return keepingContract(name, caller, this.tower.call(name, args, caller, { voice, ...options }));
  }

  async plan(scope: string[], draft: Draft = {}) {
    const { missions } = await this.must('plan', { missions: [{ title: 'Work', scope, ...draft }] });
    return missions[0].id;
  }

  /** A planned mission with a manual worker. */
  async start(scope: string[], draft: Draft = {}) {
    return this.spawn(await this.plan(scope, draft));
  }

  async spawn(id: string, args: Arguments<'spawn'> = {}) {
    const spawned = await this.must('spawn', { missionId: id, runtime: 'manual', early: true, ...args });
    const { path, branch } = spawned.worktree;
    return { id, branch, tree: new Folder(path), worker: await this.tower.callerNamed(spawned.name) };
  }

  /** A mission that has committed these files and is completed. */
  async completed(files: Files, scope = Object.keys(files), draft: Draft = {}) {
    const job = await this.start(scope, draft);
    job.tree.commit(files);
    await this.complete(job);
    return job;
  }

  async complete({ worker }) {
    await this.must('inbox', {}, worker);
    await this.must('complete', { report: 'Done.' }, worker);
  }

  async review(id: string, verdict: Partial<Arguments<'review'>> = {}) {
    const { worker: reviewer } = await this.spawn(id, { role: 'reviewer' });
    return this.must('review', { status: 'clean', merge: 'merge', ...verdict }, reviewer);
  }

  abandon(id: string) {
    return this.must('mission', { missionId: id, status: 'abandoned', note: 'Not needed.' });
  }

  async mission(id: string) {
    return (await this.must('status', { missionId: id })).missions[0];
  }

  async gates(id: string) {
    return codesOf(await this.call('preflight', { missionId: id }));
  }

  /** Installs a shell script as a git hook, and returns its path. */
  hook(name: string, script: string, folder = '.git/hooks') {
    const path = join(this.repo.path, folder, name);
    mkdirSync(join(this.repo.path, folder), { recursive: true });
    writeFileSync(path, `#!/bin/sh\n${script}\n`);
    chmodSync(path, 0o755);
    return path;
  }

  parentsOf(commit: string) {
    return this.repo.git('log', '-1', '--format=%P', commit).split(' ');
  }
}

export function codesOf(result) {
  return (result.blockers ?? []).map(({ code }) => code);
}

export function failsWith(call: Promise<unknown>, code: string, message?: RegExp) {
  return assert.rejects(call, (error: CodedError) => {
    assert.equal(error.code, code, error.message);
    if (message) assert.match(error.message, message);
    return true;
  });
}
