import type { Command } from 'commander';
import { CodedError } from '../../platform/errors';
import {
  type Given,
  MISSIONS,
  operationCommand,
  OWN_MISSIONS,
  repeated,
  wholeNumber,
} from '../operation-command';
import { showDrift } from '../terminal/drift';
import { showMission } from '../terminal/mission-details';
import { showStatus } from '../terminal/missions';
import { addCrewOptions, addPlanningCommands } from './planning';

export function addMissionCommands(program: Command): void {
  operationCommand(program, 'status', {
    summary: 'List the missions, or show some in full',
    prepare: ({ watch, ...given }) => given,
    around: async (client, { watch }, act) => (watch ? (await import('../watch')).watch(client, act) : act()),
    show(screen, status, { missionId, offset }) {
      if (missionId === undefined) showStatus(screen, status, Number(offset ?? 0));
      else for (const mission of status.missions) showMission(screen, mission);
      for (const drift of status.drift ?? []) showDrift(screen, drift, status.base);
      screen.warnAll(status.warnings);
      screen.warnOfNotes(status.notes);
      if (status.untrusted) screen.warn(`${status.untrusted.detail}\n${status.untrusted.remedy}`);
    },
  })
    .argument('[mission...]', 'mission ids, such as M1')
    .option('-g, --include-gate', 'also say what stops each from merging')
    .option('-w, --watch', 'keep it up to date until Ctrl-C')
    .option('--limit <count>', 'missions to list, up to 100 (default: 20)', wholeNumber)
    .option('--offset <count>', 'missions to skip', wholeNumber);
  addPlanningCommands(program);
  addEditing(program);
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
    .argument(...OWN_MISSIONS)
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
    }).argument(...MISSIONS);
  }

  operationCommand(program, 'mission', {
    name: 'abandon',
    summary: 'Give a mission up; its work is kept',
    prepare: (given) => {
      const { ids, reason } = idsAndReason(given);
      return {
        missionId: ids,
        status: 'abandoned',
        note: given.note ?? reason ?? 'Abandoned from the command line.',
      };
    },
    show(screen, { mission: { id }, warnings }) {
      screen.done(`${id} is abandoned.`);
      screen.warnAll(warnings);
      screen.next(`${screen.command('undo', id)} brings its work back.`);
    },
  })
    .usage('[options] <mission...> [reason]')
    .argument(
      '<mission...>',
      'mission ids, such as M1. A last argument that is no id says why, for the history',
    )
    .option('-m, --note <text>', 'the same as the reason');
}

function idsAndReason({ missionId }: Given): { ids: string[]; reason?: string } {
  const [first = '', ...rest] = missionId as string[];
  const isId = (word: string): boolean => /^m\d+$/i.test(word);
  const reason = rest.every(isId) ? undefined : rest.pop();
  // A reason without its quotes must not give up the missions that it mentions.
  if (!rest.every(isId)) {
    throw new CodedError('invalid-argument', 'Too many arguments. Give the ids, then the reason in quotes.');
  }
  return { ids: [first, ...rest], reason };
}
