import * as z from 'zod';
import type { Check } from './forge';
import { optionalText, webAddress } from './pulls';

const page = webAddress.optional().catch(undefined);

export const statusReply = z.object({
  id: z.number(),
  context: z.string(),
  state: z.string(),
  description: optionalText,
  target_url: page,
});

export const runReply = z.object({
  id: z.number(),
  name: z.string(),
  status: z.string(),
  conclusion: optionalText,
  html_url: page,
  app: z.object({ slug: z.string().optional() }).nullish(),
  output: z.object({ title: optionalText, summary: optionalText, text: optionalText }),
});
type Run = z.infer<typeof runReply>;

const PASSED = ['success', 'neutral', 'skipped'];
/** These say nothing of the code. They must neither allow a merge nor wake a worker, so they stay pending. */
const UNDECIDED = ['pending', 'cancelled', 'stale', 'action_required', ''];
/** Such a run does not take the place of one with the same name that did run. */
const DID_NOT_RUN = ['skipped', 'cancelled', 'stale'];
const BEST_FIRST: Check['state'][] = ['passed', 'pending', 'failed'];

/** One check for each name. Where a status and a run share one, GitHub requires both, so the worse counts. */
export function checksOf(statuses: z.infer<typeof statusReply>[], runs: Run[]): Check[] {
  const didRun = (run: Run): number => Number(!DID_NOT_RUN.includes(run.conclusion));
  const latest = lastOfEachName(runs.toSorted((a, b) => didRun(a) - didRun(b) || a.id - b.id));
  const all = [
    ...statuses.map(({ id, context, state, description, target_url: url }): Check => ({
      id: `status-${id}`,
      name: context,
      state: stateOf(state),
      summary: description,
      ...(url && { url }),
    })),
    ...latest.map(({ id, name, status, conclusion, html_url: url, app, output }): Check => ({
      // A job of GitHub Actions has the id of its check run.
      id: `${app?.slug === 'github-actions' ? 'job' : 'run'}-${id}`,
      name,
      state: status === 'completed' ? stateOf(conclusion) : 'pending',
      summary: output.title || (conclusion || status).replaceAll('_', ' '),
      ...(url && { url }),
    })),
  ];
  const worst = lastOfEachName(
    all.toSorted((a, b) => BEST_FIRST.indexOf(a.state) - BEST_FIRST.indexOf(b.state)),
  );
  return worst.sort((a, b) => a.name.localeCompare(b.name));
}

/** A job's log without each line's time, and without the clean-up after its last error, which would crowd that out. */
export function gistOfJob(log: string): string {
  const lines = log.split('\n').map((line) => line.replace(/^\uFEFF?\d{4}-\d\d-\d\dT[\d:.]+Z /, ''));
  const lastError = lines.findLastIndex((line) => line.startsWith('##[error]'));
  return (lastError < 0 ? lines : lines.slice(0, lastError + 1)).join('\n');
}

function stateOf(result: string): Check['state'] {
  return PASSED.includes(result) ? 'passed' : UNDECIDED.includes(result) ? 'pending' : 'failed';
}

function lastOfEachName<T extends { name: string }>(items: T[]): T[] {
  return [...new Map(items.map((item) => [item.name, item])).values()];
}
