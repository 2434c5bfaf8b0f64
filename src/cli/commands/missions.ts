import type { Command } from 'commander';
import { textOrInput } from '../input';
import {
  AGENT,
  MISSION,
  operationCommand,
  OWN_MISSION,
  repeated,
  type Success,
  wholeNumber,
} from '../operation-command';
import { log } from '../session';
import { showDrift } from '../terminal/drift';
import { showMission, showMissions, showStatus } from '../terminal/missions';
import type { Screen } from '../terminal/screen';
import { counted } from '../terminal/wording';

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
A mission may also have a model and a reviewerModel, a base to land on, and a branch to take its work from.`;

export function addMissionCommands(program: Command): void {
  operationCommand(program, 'status', {
    summary: 'List the missions, or show one in full',
    show(screen, status, { missionId, offset }) {
      if (missionId === undefined) showStatus(screen, status, Number(offset ?? 0));
      else for (const mission of status.missions) showMission(screen, mission);
      for (const drift of status.drift ?? []) showDrift(screen, drift, status.base);
      screen.warnAll(status.warnings);
      screen.warnOfNotes(status.notes);
      if (status.untrusted) screen.warn(`${status.untrusted.detail}\n${status.untrusted.remedy}`);
    },
  })
    .argument('[mission]', 'a mission id, such as M1')
    .option('-g, --include-gate', 'also say what stops each from merging')
    .option('--limit <count>', 'missions to list, up to 100 (default: 20)', wholeNumber)
    .option('--offset <count>', 'missions to skip', wholeNumber);
  addPlanning(program);
  addEditing(program);
}

function addPlanning(program: Command): void {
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
    .option('--survey', 'only investigate and report');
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
}

function addCrewOptions(command: Command): Command {
  return command
    .option(...AGENT)
    .option('--model <model>', "its worker's model")
    .option('--reviewer-agent <name>', "its reviewer's agent")
    .option('--reviewer-model <model>', "its reviewer's model");
}

function showPlan(screen: Screen, { base, missions, warnings, dryRun }: Success<'plan'>): void {
  showMissions(screen, missions, base);
  screen.line();
  screen.warnAll(warnings);
  const what = `${counted(missions.length, 'mission')} on ${[...new Set(missions.map((each) => each.base))].join(', ')}`;
  screen.done(dryRun ? `The plan is valid: ${what}. Nothing was stored.` : `Planned ${what}.`);
  if (!dryRun) {
    screen.next(
      `Next: ${screen.command('spawn', missions[0]?.id ?? '')}, or ${screen.command('run')} for the whole plan.`,
    );
  }
}

function addEditing(program: Command): void {
  const edit = operationCommand(program, 'mission', {
    summary: "Change a mission's tasks, notes, blockers, scope, dependencies, base, agents or status",
    prepare: ({ deps, ...given }) => ({ ...given, deps: deps === false ? [] : deps }),
    show(screen, { mission, warnings }) {
      showMission(screen, mission);
      screen.warnAll(warnings);
    },
  })
    .argument(...OWN_MISSION)
    .option('--task-add <text>', 'add a task; repeat for more', repeated)
    .option('--task-done <task>', 'close a task, by its number or text; repeat for more', repeated)
    .option('--task-drop <task>', 'drop a task, likewise', repeated)
    .option('--note <text>', 'add a note')
    .option('--blocker <text>', 'say what stops the work; this blocks the mission')
    .option('--clear-blockers', 'remove all blockers')
    .option('--scope <globs...>', 'the whole new scope; from a worker, the globs to ask for')
    .option('--scope-add <globs...>', 'globs to add to the scope')
    .option('--grant-scope', "grant the worker's scope request")
    .option('--no-grant-scope', 'decline it')
    .option('--deps <missions...>', 'all the missions that must merge first')
    .option('--no-deps', 'wait for no mission')
    .option('--base <branch>', 'the branch that it lands on')
    .option('--title <text>', 'a new title')
    .option('--context <text>', 'a new context')
    .option('--status <status>', 'active, paused, blocked, completed or abandoned');
  addCrewOptions(edit).addHelpText(
    'after',
    '\nAn agent or model of "default" leaves the choice to the settings.',
  );

  const moves = [
    { name: 'pause', status: 'paused', summary: 'Pause a mission and interrupt its worker' },
    { name: 'resume', status: 'active', summary: 'Make a paused, blocked or completed mission active again' },
  ];
  for (const { name, status, summary } of moves) {
    operationCommand(program, 'mission', {
      name,
      summary,
      prepare: (given) => ({ ...given, status }),
      show: (screen, { mission }) => screen.done(`${mission.id} is ${mission.status}.`),
    }).argument(...MISSION);
  }

  operationCommand(program, 'mission', {
    name: 'abandon',
    summary: 'Give a mission up; its work is kept',
    prepare: ({ missionId, reason, note }) => ({
      missionId,
      status: 'abandoned',
      note: note ?? reason ?? 'Abandoned from the command line.',
    }),
    show(screen, { mission: { id }, warnings }) {
      screen.done(`${id} is abandoned.`);
      screen.warnAll(warnings);
      screen.next(`${screen.command('undo', id)} brings its work back.`);
    },
  })
    .argument(...MISSION)
    .argument('[reason]', 'why, for the history')
    .option('-m, --note <text>', 'the same as the reason');
}
