import { basename, join, parse } from 'node:path';
import pLimit from 'p-limit';
import * as z from 'zod';
import { CodedError } from '../../platform/errors';
import { exists, namesIn, writeAtomic } from '../../platform/files';
import { parseJsonc } from '../../platform/jsonc';
import { readStoredText } from '../../platform/stored-file';
import { StoredFormat } from '../../platform/stored-format';
import { ADVISED_PROBES, Baseline } from '../baseline/baseline';
import { isTraceFile, readTraces } from '../classifier/files';
import { describeIssues } from '../issues';
import type { BaselineKey, BaselineView, Label } from '../wire';
import { Samples } from './samples';
import { stampOf } from './stamp';

/** To change the format, add a migration here. */
const FORMAT = new StoredFormat(1);

const versionSchema = z.looseObject({ version: z.number() });
const descriptionSchema = z.object({
  provider: z.string(),
  model: z.string(),
  reasoningEffort: z.string(),
  prompt: z.string(),
  release: z.string(),
  instructions: z.string().default(''),
  recordedAt: z.iso.datetime(),
});

export type Description = BaselineKey & { recordedAt: string };

export interface FittedBaseline {
  model: Baseline;
  view: BaselineView;
}

/** One recording: what it was recorded under, a text file for each probe, and the labels that sharpen it. */
export class BaselineFolder {
  readonly name: string;
  readonly labels: Samples;
  private readonly probesPath: string;
  private readonly descriptionPath: string;
  /** A reader waits for the writes before it, so a run sees every probe that shows as recorded. */
  private readonly order = pLimit(1);
  private readonly unwritten = new Map<string, string>();
  private fitted?: FittedBaseline & { stamp: string };

  constructor(readonly path: string) {
    this.name = basename(path);
    this.labels = new Samples(join(path, 'labels'));
    this.probesPath = join(path, 'probes');
    this.descriptionPath = join(path, 'baseline.json');
  }

  begin(description: Description): Promise<void> {
    const text = JSON.stringify({ version: FORMAT.version, ...description }, null, 2);
    return this.order(() => writeAtomic(this.descriptionPath, `${text}\n`));
  }

  /** Rejects where the disk refuses. The text is then written with the next probe, or when they are counted. */
  add(id: string, text: string): Promise<void> {
    this.unwritten.set(id, text);
    return this.order(() => this.writeProbes());
  }

  count(): Promise<number> {
    return this.order(async () => {
      await this.writeProbes().catch(() => undefined);
      return (await namesIn(this.probesPath)).filter(isTraceFile).length;
    });
  }

  async description(): Promise<Description> {
    const path = this.descriptionPath;
    const advice = 'Repair it, or record the baseline again.';
    const damaged = (flaw: string): Error =>
      new CodedError('state-corrupt', `${path} cannot be read: ${flaw}. ${advice}`);
    const text = await readStoredText(path, damaged);
    if (text === undefined) throw damaged('it is missing');
    const stored = versionSchema.safeParse(parseJsonc(text, damaged)).data;
    if (!stored) throw damaged('its version is missing or is not a number');
    const opened = FORMAT.open(stored, stored.version);
    if (!opened) {
      throw new CodedError(
        'state-unsupported',
        `${path} has version ${stored.version}, and this release reads version ${FORMAT.version}. Update the extension, or record the baseline again.`,
      );
    }
    const parsed = descriptionSchema.safeParse(opened.data);
    if (!parsed.success) throw damaged(describeIssues(parsed.error));
    return parsed.data;
  }

  /** Learns from the files as they are now, and again only once they have changed. */
  fit(): Promise<FittedBaseline> {
    return this.order(async () => {
      const stamp = await stampOf([this.descriptionPath, this.probesPath, ...this.labels.paths]);
      if (this.fitted?.stamp !== stamp) this.fitted = { ...(await this.learn()), stamp };
      return this.fitted;
    });
  }

  private async writeProbes(): Promise<void> {
    for (const [id, text] of this.unwritten) {
      await writeAtomic(join(this.probesPath, `${id}.txt`), text);
      this.unwritten.delete(id);
    }
  }

  private async learn(): Promise<FittedBaseline> {
    const { recordedAt } = await this.description();
    const recorded = await readTraces(this.probesPath);
    if (recorded.length < ADVISED_PROBES) {
      const flaw = `Only ${recorded.length} files in ${this.probesPath} have any text, and ${ADVISED_PROBES} are needed.`;
      throw new CodedError('state-corrupt', `${flaw} Record the baseline again.`);
    }
    const labelled = await this.labels.all();
    // A recorded probe that has a label counts as its label says, and once.
    const unlabelled = recorded.filter(({ name }) => !labelled.some(({ id }) => id === parse(name).name));
    const textsOf = async (label: Label): Promise<string[]> => {
      const path = this.labels.pathOf(label);
      return (await exists(path)) ? (await readTraces(path)).map(({ text }) => text) : [];
    };
    const old = [...unlabelled.map(({ text }) => text), ...(await textsOf('old'))];
    const model = new Baseline(old, await textsOf('rollout'));
    const view = {
      path: this.path,
      recordedAt,
      probes: recorded.length,
      labels: labelled.map(({ id, name, label }) => ({ id, name, label })),
      spread: model.spread,
      falseAlarms: { strict: model.falseAlarms('strict'), loose: model.falseAlarms('loose') },
    };
    return { model, view };
  }
}
