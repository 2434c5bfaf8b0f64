import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { z } from 'zod';
import { decodeText } from '../src/platform/text';

const TRACE = z.object({ model: z.string(), promptId: z.coerce.string(), text: z.string() });
type Trace = z.infer<typeof TRACE>;

/** Each model's traces, in the order of the file. */
type Group = Map<string, string[]>;

export interface TraceSet {
  name: string;
  groups: Group[];
  /** No prompt of the file is repeated enough. The targets are for one that is. */
  isPooled: boolean;
  /** Whether a model's first and last traces answer the same prompt, or the same mix of prompts, as the rest. */
  isLikeForLike: boolean;
}

export type Kin = 'sibling' | 'vendor';

/** One baseline, the other traces of its model, and those of every other model. */
export interface Split {
  old: string[];
  probes: string[];
  others: { kin: Kin; texts: string[] }[];
}

/** A model needs so many traces beyond its baseline. */
const FEWEST_LEFT = 5;

function groupBy(traces: Trace[], key: 'model' | 'promptId') {
  const keys = [...new Set(traces.map((trace) => trace[key]))];
  return keys.map((value) => traces.filter((trace) => trace[key] === value));
}

const byModel = (traces: Trace[]): Group =>
  new Map(groupBy(traces, 'model').map((own) => [own[0].model, own.map(({ text }) => text)]));

/** An order that looks random, and is the same on every run. */
export function shuffled(texts: string[], seed = 0) {
  const keyed = texts.map((text, i) => [
    createHash('sha256').update(`${seed} ${i} ${text}`).digest('hex'),
    text,
  ]);
  return keyed.sort(([a], [b]) => (a < b ? -1 : 1)).map(([, text]) => text);
}

function readFile(file: string): Trace[] {
  return decodeText(readFileSync(file))
    .split('\n')
    .flatMap((line, index) => {
      try {
        return line.trim() === '' ? [] : [TRACE.parse(JSON.parse(line))];
      } catch (cause) {
        throw new Error(`Line ${index + 1} of ${file} is not JSON with a model, a promptId and a text.`, {
          cause,
        });
      }
    });
}

/**
 * A set for each file, with a group for each prompt. Prompts with too few traces for a baseline of `size` are pooled.
 * A file may be sorted by prompt, so one that is pooled throughout also gives a shuffled set.
 */
export function readSets(path: string, size: number): TraceSet[] {
  if (!existsSync(path)) throw new Error(`${path} does not exist. Check the path.`);
  const files = statSync(path).isDirectory()
    ? readdirSync(path)
        .filter((name) => /^[^.].*\.jsonl$/i.test(name))
        .map((name) => join(path, name))
    : [path];
  if (files.length === 0) throw new Error(`${path} has no .jsonl file. Name one, or a folder of them.`);
  const isEnough = (traces: Trace[]) =>
    groupBy(traces, 'model').some((own) => own.length >= size + FEWEST_LEFT);

  const sets = files.flatMap((file): TraceSet[] => {
    const name = basename(file).replace(/\.jsonl$/i, '');
    const traces = readFile(file);
    if (!isEnough(traces)) throw new Error(`No model in ${file} has ${size + FEWEST_LEFT} traces. Add more.`);
    const prompts = groupBy(traces, 'promptId').filter(isEnough);
    const alone = new Set(prompts.flat());
    const pool = byModel(traces.filter((trace) => !alone.has(trace)));
    if (prompts.length > 0) {
      return [{ name, groups: [...prompts.map(byModel), pool], isPooled: false, isLikeForLike: true }];
    }
    const mixed = new Map([...pool].map(([model, texts]) => [model, shuffled(texts)]));
    return [
      { name: `${name}, pooled`, groups: [pool], isPooled: true, isLikeForLike: false },
      { name: `${name}, pooled and shuffled`, groups: [mixed], isPooled: true, isLikeForLike: true },
    ];
  });
  return sets.toSorted((a, b) => Number(a.isPooled) - Number(b.isPooled));
}

/** Models are siblings where their names begin with the same word. QwQ is Qwen's. */
const familyOf = (model: string) => /[a-z]+/.exec(model.toLowerCase().replace('qwq', 'qwen'))?.[0];

/** For each prompt and model: its first traces as the baseline, and then its last. */
export function splitsOf({ groups }: TraceSet, size: number): Split[] {
  return groups.flatMap((group) =>
    [...group].flatMap(([model, own]) => {
      if (own.length < size + FEWEST_LEFT) return [];
      const others = [...group]
        .filter(([other]) => other !== model)
        .map(([other, texts]) => ({
          kin: (familyOf(other) === familyOf(model) ? 'sibling' : 'vendor') as Kin,
          texts,
        }));
      return [
        { old: own.slice(0, size), probes: own.slice(size), others },
        { old: own.slice(-size), probes: own.slice(0, -size), others },
      ];
    }),
  );
}
