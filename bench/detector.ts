import { Baseline } from '../src/scout/baseline/baseline';
import { classifyText } from '../src/scout/classifier/classifier';
import type { Reading } from '../src/scout/detector';
import type { FalseAlarms, Sensitivity } from '../src/scout/wire';
import { type Kin, readSets, shuffled, type Split, splitsOf, type TraceSet } from './traces';

/** The baseline that the targets are set for, and the one that Scout records. */
const [TARGET_SIZE, RECORDED_SIZE] = [20, 30];
const LABELS = 3;
const SENSITIVITIES: Sensitivity[] = ['strict', 'loose'];
const MIX_DRAWS = 4;

type Judge = (text: string) => { isKept: boolean; reading?: Reading };

/** NaN where there are none. */
const mean = (values: (number | boolean)[]) => values.map(Number).reduce((a, b) => a + b, 0) / values.length;
const percent = (share: number) => (Number.isNaN(share) ? '–' : `${(100 * share).toFixed(1)}%`);
const whole = (value: number) => (Number.isNaN(value) ? '–' : value.toFixed(0));

function printTable(title: string, headings: string[], rows: (string | number)[][]) {
  const lines = [headings, headings.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`);
  console.log(`${title}\n\n${lines.join('\n')}\n`);
}

/** The verdicts of one setting, over all the splits of a set. */
class Tally {
  readonly kept: Record<Kin | 'old', boolean[]> = { old: [], sibling: [], vendor: [] };
  readonly read: number[] = [];
  /** What each baseline said of itself, and what its model's other traces then showed. */
  readonly claims: (FalseAlarms & { real: number })[] = [];

  add(judge: Judge, { probes, others }: Split, stated?: FalseAlarms) {
    const verdicts = probes.map(judge);
    this.kept.old.push(...verdicts.map(({ isKept }) => isKept));
    this.read.push(...verdicts.flatMap(({ reading }) => reading?.findings.read ?? []));
    for (const { kin, texts } of others) this.kept[kin].push(...texts.map((text) => judge(text).isKept));
    if (stated) this.claims.push({ ...stated, real: mean(verdicts.map(({ isKept }) => isKept)) });
  }

  get rates() {
    return [this.kept.old, this.kept.sibling, this.kept.vendor].map((kept) => percent(mean(kept)));
  }
}

function judgeOf(baseline: Baseline, sensitivity: Sensitivity): Judge {
  const detector = baseline.detector(sensitivity);
  return (text) => {
    const reading = detector.read();
    reading.push(text, 0);
    return { isKept: reading.finish().verdict === 'rollout', reading };
  };
}

/** A case for each other model, which gives up its first traces and is probed with the rest. */
const lending = (split: Split, count: number) =>
  split.others
    .filter(({ texts }) => texts.length > count)
    .map(({ kin, texts }) => ({
      ...split,
      lent: texts.slice(0, count),
      others: [{ kin, texts: texts.slice(count) }],
    }));

function measure(set: TraceSet, size: number, labels: number) {
  const settings = SENSITIVITIES.map((sensitivity) => ({
    set,
    size,
    labels,
    sensitivity,
    tally: new Tally(),
  }));
  for (const split of splitsOf(set, size)) {
    for (const { lent, ...trial } of labels > 0 ? lending(split, labels) : [{ ...split, lent: [] }]) {
      const baseline = new Baseline(trial.old, lent);
      for (const { sensitivity, tally } of settings) {
        tally.add(judgeOf(baseline, sensitivity), trial, baseline.falseAlarms(sensitivity));
      }
    }
  }
  return settings.filter(({ tally }) => tally.claims.length > 0);
}
type Measured = ReturnType<typeof measure>[number];

function phrasesRow(set: TraceSet) {
  const tally = new Tally();
  const judge: Judge = (text) => ({ isKept: classifyText(text).verdict === 'rollout' });
  for (const split of splitsOf(set, TARGET_SIZE)) tally.add(judge, split);
  return [set.name, 'default phrases', '–', '–', ...tally.rates, '–'];
}

function targetRows({ set, labels, tally: { kept, read } }: Measured) {
  const row = (what: string, value: number, bound: 'most' | 'least', limit: number, show = percent) => {
    const isMet = bound === 'most' ? value <= limit : value >= limit;
    const met = Number.isNaN(value) ? '' : isMet ? 'yes' : 'NO';
    return [`${set.name}, ${labels} labels: ${what}`, show(value), `at ${bound} ${show(limit)}`, met];
  };
  return [
    row('false alarms', mean(kept.old), 'most', 0.015),
    row('recall, sibling', mean(kept.sibling), 'least', labels > 0 ? 0.75 : 0.4),
    row('recall, another vendor', mean(kept.vendor), 'least', 0.97),
    row('characters read of an old probe', mean(read), 'most', 175, whole),
  ];
}

function claimRow({ set, size, sensitivity, tally: { claims } }: Measured) {
  const means = (['rate', 'atMost', 'real'] as const).map((key) =>
    percent(mean(claims.map((claim) => claim[key]))),
  );
  const over = claims.filter(({ real, atMost }) => real > atMost).length;
  return [set.name, sensitivity, size, ...means, `${over} of ${claims.length}`];
}

function mixRows(set: TraceSet) {
  const trials = splitsOf(set, TARGET_SIZE).map((split) => ({ ...split, baseline: new Baseline(split.old) }));
  return [10, 14].flatMap((size) => {
    const pValues = (kin: Kin | 'none', newOnes: number) =>
      trials.flatMap(({ baseline, probes, others }) => {
        const sources =
          kin === 'none' ? [[]] : others.filter((other) => other.kin === kin).map(({ texts }) => texts);
        return sources
          .flatMap((texts) =>
            Array.from({ length: MIX_DRAWS }, (_, seed) => [
              ...shuffled(texts, seed).slice(0, newOnes),
              ...shuffled(probes, seed).slice(0, size - newOnes),
            ]),
          )
          .filter((sample) => sample.length === size)
          .map((sample) => baseline.mixPValue(sample));
      });
    const fifth = Math.round(size / 5);
    const columns = [
      pValues('none', 0),
      ...[size, fifth].flatMap((newOnes) => [pValues('sibling', newOnes), pValues('vendor', newOnes)]),
    ];
    return [0.01, 0.05].map((level) => [
      set.name,
      size,
      level,
      ...columns.map((values) => percent(mean(values.map((p) => p < level)))),
    ]);
  });
}

function taintedRows(set: TraceSet) {
  return [0.1, 0.2].map((share) => {
    const tally = new Tally();
    const count = share * TARGET_SIZE;
    for (const { lent, ...trial } of splitsOf(set, TARGET_SIZE).flatMap((split) => lending(split, count))) {
      tally.add(judgeOf(new Baseline([...lent, ...trial.old.slice(count)]), 'strict'), trial);
    }
    return [set.name, `${count} of ${TARGET_SIZE}`, ...tally.rates];
  });
}

/** Judges real reasoning with the product's own detector, and prints how often it is right. */
export function detector(path: string) {
  const sets = readSets(path, TARGET_SIZE);
  const fair = sets.filter(({ isLikeForLike }) => isLikeForLike);
  const all = sets.flatMap((set) =>
    [TARGET_SIZE, RECORDED_SIZE].flatMap((size) =>
      [0, LABELS].flatMap((labels) => measure(set, size, labels)),
    ),
  );
  const rates = ['false alarms', 'recall: sibling', 'recall: another vendor'];

  const targeted = all.filter(
    ({ set, size, sensitivity }) => !set.isPooled && size === TARGET_SIZE && sensitivity === 'strict',
  );
  if (targeted.length > 0) {
    printTable(
      `Targets: strict, with a baseline of ${TARGET_SIZE}`,
      ['what', 'measured', 'target', 'met'],
      targeted.flatMap(targetRows),
    );
  }
  printTable(
    'Single probes',
    ['traces', 'detector', 'baseline', 'labels', ...rates, 'characters read of an old probe'],
    sets.flatMap((set) => [
      ...all
        .filter((measured) => measured.set === set)
        .map(({ sensitivity, size, labels, tally }) => [
          set.name,
          sensitivity,
          size,
          labels,
          ...tally.rates,
          whole(mean(tally.read)),
        ]),
      ...(set.isLikeForLike ? [phrasesRow(set)] : []),
    ]),
  );
  printTable(
    'The false alarm rate that a baseline states, without labels',
    ['traces', 'detector', 'baseline', 'stated', 'stated bound', 'real', 'baselines over their bound'],
    all.filter(({ labels }) => labels === 0).map(claimRow),
  );
  printTable(
    `How often the mix test finds a change, with a baseline of ${TARGET_SIZE}`,
    [
      'traces',
      'sample',
      'p under',
      'no change',
      'all sibling',
      'all another vendor',
      'a fifth sibling',
      'a fifth another vendor',
    ],
    fair.flatMap(mixRows),
  );
  printTable(
    'A baseline that holds some of the new model, strict',
    ['traces', 'new in the baseline', ...rates],
    fair.flatMap(taintedRows),
  );
}
