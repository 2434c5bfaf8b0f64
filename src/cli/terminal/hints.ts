const PARAMETER =
  '(?:base|reanchor|resume|resolve|clearBlockers|restore|force|early|takeover|interrupt|dryRun|fix|scope|grantScope|taskDone|taskDrop|status|note)\\b';
const OPERATION =
  'init|plan|propose|mission|status|spawn|run|roster|adopt|interrupt|send|inbox|wait|diff|commit|discard|complete|findings?|review|check|preflight|rebase|merge|land|push|undo|teardown|doctor';

/** A file such as `src/tower_plan.py` is not a tool. */
const TOOL = new RegExp(
  `(?:\\b([Cc]all) )?(?<![\\w/.-])tower_(${OPERATION})(?![\\w/-]|\\.\\w)(?: with (${PARAMETER}(?: (?:and|or) ${PARAMETER})*))?`,
  'g',
);
const LONE_PARAMETER = new RegExp(`\\b([Pp]ass|without|worker with|it with) (${PARAMETER})`, 'g');

function flag(parameter: string): string {
  return `--${parameter.replace(/[A-Z]/g, '-$&').toLowerCase()}`;
}

/** Tower words its advice for agents. This names the commands and options that a person would type. */
export function inCommandWords(advice: string): string {
  return advice
    .replace('tower_status with missionId', '`tower status MISSION`')
    .replace(TOOL, (_, verb: string | undefined, operation: string, parameters: string | undefined) => {
      const flags =
        parameters?.split(' and ').map((choice) => choice.split(' or ').map(flag).join('|')) ?? [];
      const command = `\`${['tower', operation, ...flags].join(' ')}\``;
      return verb ? `${verb === 'Call' ? 'Run' : 'run'} ${command}` : command;
    })
    .replace(LONE_PARAMETER, (_, lead: string, parameter: string) => `${lead} ${flag(parameter)}`)
    .replace(/\bruntime "(\w+)"/g, '--runtime $1')
    .replace('(missionId: is required)', 'Name a mission, such as M1');
}
