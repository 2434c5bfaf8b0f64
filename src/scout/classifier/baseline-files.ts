import { unreadable } from '../../platform/input-file';
import { ADVISED_PROBES, Baseline, FEWEST_PROBES, MOST_FITTED } from '../baseline/baseline';
import type { Detector } from '../detector';
import type { Classification } from '../wire';
import { classifyText } from './classifier';
import { readReasoning, readTraces } from './files';

async function readTexts(folder: string): Promise<string[]> {
  return (await readTraces(folder)).map(({ text }) => text);
}

/** Learns a baseline from folders of saved reasoning. */
export async function readBaseline(
  oldFolder: string,
  catchesFolder?: string,
): Promise<{ baseline: Baseline; warnings: string[] }> {
  const old = await readTexts(oldFolder);
  if (old.length < FEWEST_PROBES) {
    throw unreadable(
      oldFolder,
      `has too few .txt files with reasoning: ${old.length}. A baseline needs ${FEWEST_PROBES}. Save ${ADVISED_PROBES} or more there, one trace to a file.`,
    );
  }
  const catches = catchesFolder === undefined ? [] : await readTexts(catchesFolder);
  const warnings = [];
  if (old.length < ADVISED_PROBES) {
    warnings.push(
      `${oldFolder} has only ${old.length} traces, so verdicts are less sure. Save ${ADVISED_PROBES} or more.`,
    );
  }
  if (catchesFolder !== undefined && catches.length === 0) {
    warnings.push(`${catchesFolder} has no .txt file with reasoning, so no catches are used.`);
  }
  if (Math.max(old.length, catches.length) > MOST_FITTED) {
    warnings.push(
      `At most ${MOST_FITTED} traces of a folder are used, taken evenly in the order of their names.`,
    );
  }
  return { baseline: new Baseline(old, catches), warnings };
}

/** Judges saved reasoning. The counts of paragraphs and phrases are still given, and have no part in the verdict. */
export async function classifyAgainst(
  detector: Detector,
  files: readonly string[],
): Promise<({ file: string; z: number | null; read: number } & Classification)[]> {
  const results = [];
  for (const file of files) {
    const text = await readReasoning(file);
    const counts = classifyText(text);
    const reading = detector.read();
    reading.push(text, 0);
    const judgement = reading.finish();
    const { score, z = null, read = 0 } = reading.findings;
    results.push({ file, ...counts, ...judgement, score: score ?? counts.score, z, read });
  }
  return results;
}
