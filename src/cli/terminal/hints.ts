import { OPERATION_NAMES } from '../../tower/registry';

const PARAMETERS =
  'base reanchor resume resolve clearBlockers restore force early takeover interrupt dryRun fix scope ' +
  'grantScope taskDone taskDrop status note';

const anyOf = (words: string): string => `(?:${words.replaceAll(' ', '|')})\\b`;
const PARAMETER = anyOf(PARAMETERS);

/** A file such as `src/tower_plan.py` is not a tool. */
const TOOL = new RegExp(
  `(?:\\b([Cc]all) )?(?<![\\w/.-])tower_(${anyOf(OPERATION_NAMES.join(' '))})(?![/-]|\\.\\w)` +
    `(?:(?: with| and|,) (${PARAMETER}(?: and ${PARAMETER})*))?`,
  'g',
);
const LONE_PARAMETER = new RegExp(`\\b([Pp]ass|without|worker with) (${PARAMETER})`, 'g');

/** A model finds the parameter in the tool's schema. A person is better off being told. */
const SPELT_OUT = {
  'drop them with tower_mission': 'drop them with `tower mission --task-done N` or `--task-drop N`',
  'scope with tower_mission': 'scope with `tower mission --scope`',
  'leave them out with paths': 'name only the other paths',
  'tower_status with missionId': '`tower status MISSION`',
  'reviewer with tower_spawn': 'reviewer with `tower spawn --role reviewer`',
  'runtime "manual"': '`--runtime manual`',
};

function flag(parameter: string): string {
  return `--${parameter.replace(/[A-Z]/g, '-$&').toLowerCase()}`;
}

/** Tower words its advice for agents. This names the commands and options that a person would type. */
export function inCommandWords(advice: string): string {
  return Object.entries(SPELT_OUT)
    .reduce((text, [phrase, replacement]) => text.replace(phrase, replacement), advice)
    .replace(TOOL, (_, verb: string | undefined, operation: string, parameters: string | undefined) => {
      const command = `\`${['tower', operation, ...(parameters?.split(' and ').map(flag) ?? [])].join(' ')}\``;
      return verb ? `${verb === 'Call' ? 'Run' : 'run'} ${command}` : command;
    })
    .replace(LONE_PARAMETER, (_, lead: string, parameter: string) => `${lead} ${flag(parameter)}`);
}

/** Tower lists wrong arguments in one sentence. This gives each its line. */
export function listProblems(message: string): string {
  const [, list, more = ''] = /^\((.*)\)( and \d+ more)?\. Nothing was stored\./s.exec(message) ?? [];
  if (list === undefined) return message;
  if (list === 'missionId: is required') return 'Name a mission, such as M1, or run this in its worktree.';
  const lines = [...list.split('), ('), ...(more ? [more.trim()] : [])];
  return ['Nothing was stored. Correct this and try again:', ...lines].join('\n  ');
}
