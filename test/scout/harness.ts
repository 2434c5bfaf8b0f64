import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ConversationEvent, ConversationRequest } from '../../src/agents/runtime';
import { createScout } from '../../src/scout/create';
import type { Scout } from '../../src/scout/scout';
import { FakeClock } from '../support/fake-clock';
import { scratchFolder } from '../support/scratch';

export const OLD = 'Let me think.\n';
export const NEW = "I'll think.\n";

export const pick = (object, ...keys) => keys.map((key) => object[key]);

type Step = 'catalog' | 'open' | 'cancel' | 'close' | 'list' | 'delete';

/** A runtime whose conversations say what a test tells them to, and whose steps can be stalled or broken. */
export class PuppetRuntime {
  readonly home = scratchFolder('dsh');
  canDelete = true;
  release = '0.1.0';
  defaultEffort?: string;
  readonly logs = new Map<string, { cwd: string; title?: string }>();
  readonly opened = new Map<string, { request: ConversationRequest; answering: boolean }>();
  readonly creating = new Set<string>();
  readonly calls: { step: Step | 'prompt'; id?: string }[] = [];
  readonly broken = new Set<Step>();
  onStep?: (step: Step, id?: string) => void;
  private readonly stalls = new Map<Step, Promise<void>>();

  /** Returns the function that lets the step go on. */
  stall(step: Step) {
    let proceed;
    this.stalls.set(step, new Promise((resolve) => (proceed = resolve)));
    return () => (this.stalls.delete(step), proceed());
  }

  count(step: Step | 'prompt', id?: string) {
    return this.calls.filter((call) => call.step === step && (!id || call.id === id)).length;
  }

  emit(id: string, event: ConversationEvent) {
    const conversation = this.opened.get(id);
    if (!conversation?.answering) return;
    if (event.type === 'turn-end') conversation.answering = false;
    conversation.request.onEvent(event);
  }

  crash() {
    for (const [id, { request }] of [...this.opened]) {
      this.emit(id, { type: 'turn-end', outcome: 'error', error: 'DSH exited.' });
      this.opened.delete(id);
      request.onEvent({ type: 'lost', reason: 'DSH exited.' });
    }
  }

  async catalog() {
    await this.step('catalog');
    const models = ['chat', 'pro'].map((model) => ({
      provider: 'p',
      model,
      name: model,
      efforts: ['off', 'high'],
    }));
    return {
      models,
      defaultModel: { provider: 'p', model: 'pro', reasoningEffort: this.defaultEffort },
      canDelete: this.canDelete,
      release: this.release,
    };
  }

  async open(request: ConversationRequest) {
    const { id, cwd } = request;
    this.creating.add(id);
    await this.step('open', id).finally(() => this.creating.delete(id));
    assert.equal(this.logs.has(id), Boolean(request.resume));
    assert.ok(!this.opened.has(id));
    const log = this.logs.get(id) ?? { cwd };
    const conversation = { request, answering: false };
    this.logs.set(id, log);
    this.opened.set(id, conversation);
    return {
      id,
      prompt: async () => {
        this.calls.push({ step: 'prompt', id });
        conversation.answering = true;
      },
      steer: async () => assert.fail('Scout never steers'),
      cancel: async () => {
        await this.step('cancel', id);
        this.emit(id, { type: 'turn-end', outcome: 'aborted' });
      },
      rename: async (title: string) => void (log.title = title),
      close: async () => {
        await this.step('close', id);
        this.opened.delete(id);
      },
    };
  }

  async list(cwd: string) {
    await this.step('list');
    return [...this.logs].filter(([, log]) => log.cwd === cwd).map(([id]) => id);
  }

  async delete(id: string, cwd: string) {
    await this.step('delete', id);
    if (this.logs.get(id)?.cwd === cwd) this.logs.delete(id);
  }

  async dispose() {}

  private async step(step: Step, id?: string) {
    this.calls.push({ step, id });
    this.onStep?.(step, id);
    await this.stalls.get(step);
    if (this.broken.has(step)) throw new Error(`${step} is broken`);
  }
}

/** Quicker than `eventually`, for conditions that wait on nothing but a small write. */
export async function until<T>(what: string, probe: () => T) {
  for (const deadline = Date.now() + 30_000; Date.now() < deadline;) {
    const value = probe();
    if (value) return value;
    await new Promise((resolve) => setTimeout(resolve, 1));
  }
  throw new Error(`Timed out waiting for ${what}`);
}

/** The real dispatcher, on a real folder, with a puppet runtime and a fake clock. */
export class Harness {
  scout: Scout;
  readonly log: string[] = [];
  readonly workspace = scratchFolder('workspace');

  private constructor(
    readonly settings: Record<string, unknown> & { folder: string },
    readonly runtime: PuppetRuntime,
    readonly clock: FakeClock,
  ) {}

  static async create(settings = {}, runtime = new PuppetRuntime(), clock = new FakeClock()) {
    const defaults = { folder: scratchFolder('probes'), concurrency: 1, maxProbes: 1 };
    const harness = new Harness({ ...defaults, ...settings }, runtime, clock);
    harness.scout = await createScout({
      runtime,
      clock,
      settings: () => harness.settings,
      workspaceFolders: () => [harness.workspace],
      log: (line) => harness.log.push(line),
    });
    return harness;
  }

  /** A run whose first probes are streaming. `id` is the first of them. */
  static async running(settings = {}) {
    const harness = await Harness.create(settings);
    await harness.act('start');
    const ids = await harness.streaming();
    return Object.assign(harness, { ids, id: ids[0] });
  }

  /** Another window on the same folder and DSH home. */
  anotherWindow() {
    return Harness.create(this.settings, this.runtime, this.clock);
  }

  get state() {
    return this.scout.state();
  }

  get manifestPath() {
    return join(this.settings.folder, '.rollout-scout.json');
  }

  get manifest() {
    return JSON.parse(readFileSync(this.manifestPath, 'utf8'));
  }

  card(id: string) {
    return this.state.attempts.find((attempt) => attempt.id === id);
  }

  async act(action: string, fields = {}) {
    const reply = await this.scout.dispatch({ action, ...fields });
    if ('error' in reply) assert.fail(reply.error);
    return reply;
  }

  async refused(action: string, fields = {}) {
    const reply = await this.scout.dispatch({ action, ...fields });
    if (!('error' in reply)) assert.fail(`${action} was not refused`);
    return reply;
  }

  /** The ids of the live probes, once none is still starting. */
  async streaming() {
    await until('the probes', () => this.state.attempts.every(({ status }) => status !== 'starting'));
    return this.state.attempts.filter(({ live }) => live).map(({ id }) => id);
  }

  think(id: string, text: string) {
    this.runtime.emit(id, { type: 'reasoning', text });
  }

  async finish(id: string, text = '', outcome: 'completed' | 'error' = 'completed') {
    if (text) this.think(id, text);
    this.runtime.emit(id, {
      type: 'turn-end',
      outcome,
      error: outcome === 'error' ? 'Quota used.' : undefined,
    });
    await this.clock.advance(0);
  }

  /** Answers each probe of the run in turn, from 0, until none is left. */
  async answerAll(answer: (id: string, index: number) => unknown) {
    let index = 0;
    for (let ids = await this.streaming(); ids.length > 0; ids = await this.streaming()) {
      for (const id of ids) await answer(id, index++);
      await this.clock.advance(3450);
    }
  }

  async claim(id: string, lease = 'a', fields = {}) {
    const claim = { mode: 'claim', enteredAt: this.clock.now(), observedDiscardAt: null };
    return (await this.act('hold', { id, lease, ...claim, ...fields })).review;
  }
}
