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
  check_suite: z.object({ id: z.number() }).nullish(),
  output: z.object({ title: optionalText, summary: optionalText, text: optionalText }),
});
type Run = z.infer<typeof runReply>;

/** Each run of a workflow has a suite of its own. This gives the id of the workflow for that of the suite. */
export type Workflows = ReadonlyMap<number, number>;

const PASSED = ['success', 'neutral', 'skipped'];
/** These say nothing of the code. They must neither allow a merge nor wake a worker, so they stay pending. */
const UNDECIDED = ['pending', 'cancelled', 'stale', 'action_required', ''];
/** Such a run does not take the place of one with the same name that did run. */
const DID_NOT_RUN = ['skipped', 'cancelled', 'stale'];
const BEST_FIRST: Check['state'][] = ['passed', 'pending', 'failed'];

/** The suites of GitHub Actions that share a job's name with another. Only their workflows tell which jobs count. */
export function collidingSuites(runs: Run[]): number[] {
  const jobs = runs.flatMap((run) =>
    isJob(run) && run.check_suite ? { name: run.name, suite: run.check_suite.id } : [],
  );
  const lastSuite = new Map(jobs.map(({ name, suite }) => [name, suite]));
  const shared = new Set(
    jobs.filter(({ name, suite }) => lastSuite.get(name) !== suite).map(({ name }) => name),
  );
  return [...new Set(jobs.filter(({ name }) => shared.has(name)).map(({ suite }) => suite))].sort(
    (a, b) => a - b,
  );
}

/**
 * One check for each name. A run replaces only an earlier one of its own workflow, or where that is unknown, of its
 * own suite. Of the runs and statuses that still share a name, the worst counts.
 */
export function checksOf(
  statuses: z.infer<typeof statusReply>[],
  runs: Run[],
  workflows: Workflows,
): Check[] {
  const seriesOf = ({ name, check_suite: suite }: Run): string => {
    const workflow = suite ? workflows.get(suite.id) : undefined;
    return workflow === undefined ? `suite ${suite?.id ?? ''} ${name}` : `workflow ${workflow} ${name}`;
  };
  const didRun = (run: Run): number => Number(!DID_NOT_RUN.includes(run.conclusion));
  const latest = lastOfEach(
    runs.toSorted((a, b) => didRun(a) - didRun(b) || a.id - b.id),
    seriesOf,
  );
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
      id: `${isJob({ app }) ? 'job' : 'run'}-${id}`,
      name,
      state: status === 'completed' ? stateOf(conclusion) : 'pending',
      summary: output.title || (conclusion || status).replaceAll('_', ' '),
      ...(url && { url }),
    })),
  ];
  const worst = lastOfEach(
    all.toSorted((a, b) => BEST_FIRST.indexOf(a.state) - BEST_FIRST.indexOf(b.state)),
    ({ name }) => name,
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

function isJob({ app }: Pick<Run, 'app'>): boolean {
  return app?.slug === 'github-actions';
}

function lastOfEach<T>(items: T[], keyOf: (item: T) => string): T[] {
  return [...new Map(items.map((item) => [keyOf(item), item])).values()];
}
