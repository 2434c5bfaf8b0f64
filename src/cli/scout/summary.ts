import type { BaselineView, Comparison, FalseAlarms, Outcome } from '../../scout/wire';
import { showBlockers } from '../terminal/blockers';
import { clip, oneLine, type Screen } from '../terminal/screen';
import { counted } from '../terminal/wording';
import { BASELINE_FLAGS, type Flags, FOLDER_FLAGS, wordsOf } from './flags';
import type { Plan } from './plan';
import type { Catch, RunResult } from './result';

const OUTCOMES = ['recorded', 'kept', 'discarded', 'failed', 'empty', 'stopped'] as const;
const PREVIEW_CELLS = 76;

const ENDINGS: Record<RunResult['endedBy'], string> = {
  cap: 'Finished.',
  'token-limit': 'Stopped at the token limit.',
  catch: 'Stopped at the first catch.',
  failures: 'Stopped, since the probes keep failing.',
  signal: 'Stopped.',
};

export function withSeparators(count: number): string {
  return count.toLocaleString('en');
}

export function outcomesInWords(totals: Record<Exclude<Outcome, 'pending'>, number>): string {
  return OUTCOMES.flatMap((outcome) => (totals[outcome] > 0 ? `${totals[outcome]} ${outcome}` : [])).join(
    ', ',
  );
}

export function showPlan(screen: Screen, plan: Plan): void {
  const { purpose, provider, model, reasoningEffort, probes, mostProbes, tokens, maxTokens, baseline } = plan;
  const effort = reasoningEffort ? `, effort ${reasoningEffort}` : '';
  screen.line(`Model:    ${model ? `${provider}/${model}` : "DSH's default"}${effort}`);
  screen.line(`Folder:   ${plan.folder}`);
  if (purpose === 'search') {
    const against = baseline && `the baseline of ${baseline.recordedAt.slice(0, 10)}, ${plan.sensitivity}`;
    screen.line(`Detector: ${plan.detector === 'baseline' ? against : 'phrases'}`);
  }
  const spares = mostProbes > probes ? ` (up to ${mostProbes} if some fail)` : '';
  const limit = maxTokens === null ? '' : `, with a limit of ${withSeparators(maxTokens)}`;
  const more = purpose === 'search' ? ' A catch runs to its end, and costs more.' : '';
  screen.line(
    'Expected: ',
    ['bold', `${counted(probes, 'probe')}${spares}, about ${withSeparators(tokens)} tokens`],
    `${limit}.${more}`,
  );
  screen.warnAll(plan.warnings);
}

export function showResult(screen: Screen, result: RunResult, flags: Flags): void {
  const { plan, totals, catches, comparison, baseline, orphans } = result;
  screen.line(
    ['bold', ENDINGS[result.endedBy]],
    ` Launched ${totals.launched}: ${outcomesInWords(totals)}. About ${withSeparators(totals.tokens)} tokens.`,
  );
  for (const each of catches) showCatch(screen, each);
  if (catches.length > 0) screen.line();
  if (comparison) showComparison(screen, comparison);
  else if (catches.length > 0) {
    screen.line('A catch matches the phrases. That is a guess from its style, never proof.');
  }
  if (catches.length > 0) {
    screen.next(
      `To go on with a catch, open it by its title in \`dsh web\`, or in the editor's Scout console with the folder ${plan.folder}.`,
    );
  }
  if (baseline) {
    showBaseline(screen, baseline);
    screen.next(
      `To use it: ${screen.command('scout', 'run', '--detector', 'baseline', ...wordsOf(flags, BASELINE_FLAGS))}`,
    );
  }
  if (orphans !== 0) {
    const probes = orphans === null ? 'probes' : counted(orphans, 'probe');
    const sweep = screen.command('scout', 'sweep', ...wordsOf(flags, FOLDER_FLAGS));
    screen.next(`DSH's history has ${probes} of this folder that nobody keeps. To delete them: ${sweep}`);
  }
  showBlockers(screen, result.blockers);
}

function showCatch(
  screen: Screen,
  { id, number, title, z, score, hits, preview, cutOff, error }: Catch,
): void {
  const measure = z === null ? `score ${score?.toFixed(2)}` : `z ${z.toFixed(1)}`;
  const words = hits.filter(({ side }) => side === 'rollout').map(({ phrase }) => `"${oneLine(phrase)}"`);
  screen.line();
  screen.line(['green', oneLine(title ?? `Probe ${number}`)], `  ${measure}  `, ['dim', id]);
  if (words.length > 0) screen.indented(`${z === null ? 'Phrases' : 'Unusual words'}: ${words.join(', ')}`);
  screen.indented(clip(oneLine(preview), PREVIEW_CELLS), 'dim');
  if (cutOff) screen.indented('It was cut off before its end.', 'yellow');
  if (error !== null) screen.indented(error, 'yellow');
}

function showComparison(screen: Screen, { judged, caught, byChance, mix }: Comparison): void {
  if (judged === 0) return;
  screen.line(
    `${caught} of ${counted(judged, 'judged probe')} ${caught === 1 ? 'differs' : 'differ'} from the baseline. `,
    `Chance alone would give about ${byChance.expected.toFixed(1)}, and 19 times in 20 no more than ${byChance.atMost}.`,
  );
  if (!mix) {
    screen.line('Too few probes were read in full to tell whether the mix has changed.');
    return;
  }
  const test = `(a sample of ${mix.sample}, p = ${mix.pValue.toPrecision(2)})`;
  screen.line(
    mix.hasChanged
      ? `The mix as a whole differs from the baseline ${test}. The baseline may be out of date.`
      : `The mix as a whole shows no change ${test}.`,
  );
}

function showBaseline(screen: Screen, { path, probes, falseAlarms }: BaselineView): void {
  const percent = (rate: number): string => `${(rate * 100).toFixed(1)}%`;
  const inWords = ({ flagged, of, rate, atMost }: FalseAlarms): string =>
    `${flagged} of ${of}; expect about ${percent(rate)}, at most ${percent(atMost)} with 95% confidence`;
  screen.done(`A baseline of ${counted(probes, 'probe')} is in ${path}`);
  screen.line('False alarms, with each probe judged against the others:');
  screen.indented(`strict: ${inWords(falseAlarms.strict)}\nloose:  ${inWords(falseAlarms.loose)}`);
}
