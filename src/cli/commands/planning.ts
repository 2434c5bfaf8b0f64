import type { Command } from 'commander';
import { textOrInput } from '../input';
import { AGENT, operationCommand, repeated, type Success, wholeNumber } from '../operation-command';
import { log } from '../session';
import { showMissions } from '../terminal/missions';
import type { Screen } from '../terminal/screen';
import { counted } from '../terminal/wording';
import { addAttemptCommands } from './attempts';

const PLAN_EXAMPLE = `
A plan is a list of missions, by itself or under "missions":
  - key: api
    title: Add the orders endpoint
    scope: [src/api, "!src/api/legacy"]
    tasks: [Write the handler, Test it]
    context: Orders are paged like invoices.
  - title: Show the orders
    scope: [src/web]
    deps: [api]
    agent: codex
    reviewerAgent: claude
A mission may also have a model and a reviewerModel, a base to land on, and a branch to take its work from.
With "attempts: 2", or a list of {agent, model}, it is done several times over, and you choose one to land.`;

export function addPlanningCommands(program: Command): void {
  const create = operationCommand(program, 'plan', {
    name: 'new',
    summary: 'Create one mission',
    prepare: async ({ task, after, survey, context, ...draft }) => ({
      missions: [
        {
          ...draft,
          tasks: task,
          deps: after,
          kind: survey ? 'survey' : 'build',
          context: await textOrInput(context),
        },
      ],
    }),
    show: showPlan,
  })
    .argument('<title>', 'what will be different afterwards')
    .option('-s, --scope <globs...>', 'folders or globs that it may change; !glob excludes')
    .option('-t, --task <text>', 'a checkable step; repeat for more', repeated)
    .option('--after <missions...>', 'missions that must merge first')
    .option('--context <text>', 'all that the worker needs to know; - reads the standard input')
    .option('--base <branch>', "the branch that it lands on (default: the repository's base)")
    .option('--from <branch>', 'take the work of this branch, which is left alone; --scope is then optional')
    .option('--survey', 'only investigate and report')
    .option(
      '--attempts <count>',
      'make so many rival attempts, of which you choose one to land',
      wholeNumber,
    );
  addCrewOptions(create);

  operationCommand(program, 'plan', {
    summary: 'Create the missions of a JSON or YAML file, all or none',
    async prepare({ file, ...options }) {
      const { readPlan } = await import('../plan-file');
      return { ...(await readPlan(String(file))), ...options };
    },
    show: showPlan,
  })
    .argument('<file>', 'the plan; - reads the standard input')
    .option('-n, --dry-run', 'check the plan and store nothing')
    .addHelpText('after', PLAN_EXAMPLE);

  operationCommand(program, 'propose', {
    summary: 'Have a read-only agent write a plan for a goal; nothing is stored',
    show(screen, { missions, summary, warnings = [] }) {
      // The plan alone goes to the standard output, so that it can be saved as it is.
      for (const line of [summary, ...warnings]) log(line);
      if (missions.length === 0) log('The agent proposed no missions.');
      else screen.line(JSON.stringify({ missions }, undefined, 2));
    },
  })
    .argument('<goal>', 'what you want done')
    .option(...AGENT)
    .option('--model <model>', "the planner's model")
    .addHelpText('after', '\nSave the plan with > plan.json, edit it, then run `tower plan plan.json`.');
  addAttemptCommands(program);
}

export function addCrewOptions(command: Command): Command {
  return command
    .option(...AGENT)
    .option('--model <model>', "its worker's model")
    .option('--reviewer-agent <name>', "its reviewer's agent")
    .option('--reviewer-model <model>', "its reviewer's model");
}

function showPlan(screen: Screen, { base, missions, warnings, dryRun, forecast }: Success<'plan'>): void {
  showMissions(screen, missions, base);
  screen.line();
  screen.warnAll(warnings);
  if (forecast) screen.warn(forecast.summary);
  const what = `${counted(missions.length, 'mission')} on ${[...new Set(missions.map((each) => each.base))].join(', ')}`;
  screen.done(dryRun ? `The plan is valid: ${what}. Nothing was stored.` : `Planned ${what}.`);
  const [first] = missions;
  if (dryRun || !first) return;
  if (first.siblings) {
    const ids = [first.id, ...first.siblings];
    screen.next(`Next: ${screen.command('run', ...ids)}, and then ${screen.command('compare', first.id)}.`);
  } else {
    screen.next(
      `Next: ${screen.command('spawn', first.id)}, or ${screen.command('run')} for the whole plan.`,
    );
  }
}
