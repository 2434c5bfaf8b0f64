import { joinTexts, phrase, type Phrase, type Text } from '../../platform/phrase';
import type { Agent, Mission } from '../model/records';
import type { Context } from '../runtime/context';
import { ownPrompt, rolePrompt } from './briefing';

const IN_THE_EDITOR: Record<Agent['role'] | 'surveyor', Phrase[]> = {
  surveyor: [
    phrase('Click Open Worktree, and look into it. A survey changes no file.'),
    phrase('Mark each task as done, or drop it.'),
    phrase('Click Mark Complete, and say what you found.'),
  ],
  worker: [
    phrase('Click Open Worktree, and change only files in the scope. Edit Scope widens it.'),
    phrase('Click Commit after each step that works, or commit with git.'),
    phrase('Mark each task as done, or drop it.'),
    phrase('Click Mark Complete, and say what you did. Then Land checks the work and merges it.'),
  ],
  reviewer: [
    phrase('Click Show Changes, and read them.'),
    phrase('To comment on a line, click the + beside it.'),
    phrase('Click Approve, or Request Changes to send your comments to the worker.'),
  ],
};

function inATerminal({ role, name, missionId }: Agent, { kind, tasks }: Mission): string[] {
  if (role === 'reviewer') {
    return [
      `Read the changes with \`tower diff ${missionId} --as ${name}\`. Change no file.`,
      `If nothing must change: \`tower review --as ${name} --status clean --merge merge\`.`,
      `Otherwise: \`tower review --as ${name} --status p2 --merge fix-then-merge --finding "what must change"\`. Use p1 for a fault that would do harm.`,
    ];
  }
  const enter = 'Go to the worktree, and stay on its branch. There, `tower` acts for this mission.';
  const keepInTouch = [
    ...(tasks.length > 0 ? ['Mark each task with `tower mission --task-done NUMBER`.'] : []),
    'Read your messages with `tower inbox`. If you cannot go on: `tower mission --blocker "why"`.',
  ];
  if (kind === 'survey') {
    return [
      enter,
      'Investigate, and change no file.',
      ...keepInTouch,
      'Finish with `tower complete -m "what you found"`.',
    ];
  }
  return [
    enter,
    'Change only files in the scope. To ask for more: `tower mission --scope-add GLOB`.',
    'Commit after each step that works, with `tower commit -m "message"` or with git.',
    ...keepInTouch,
    'Run `tower check`, and finish with `tower complete -m "what changed, and how you checked it"`.',
  ];
}

/** How to do the job, in the terms of whoever asked for it: buttons, commands or tools. */
export async function manualGuide(context: Context, agent: Agent, mission: Mission): Promise<Text> {
  const { role, name } = agent;
  const job = role === 'worker' && mission.kind === 'survey' ? 'surveyor' : role;
  if (context.caller.role === 'editor') return numbered(IN_THE_EDITOR[job]);
  const isForPerson = context.caller.role === 'terminal' && (await ownPrompt(context, role)) === undefined;
  if (isForPerson) return numbered(inATerminal(agent, mission));
  return (
    `${await rolePrompt(context, role)}\n\n## Calling Tower\n\nEach \`tower_…\` tool is also a command. For example, ` +
    `\`tower_status\` is \`tower call status '{}' --as ${name}\`. Outside a sandbox, plain \`git commit\` works too.`
  );
}

function numbered(steps: readonly Text[]): Text {
  const lines = steps.map((text, index) => joinTexts([`${index + 1}.`, text], ' '));
  return joinTexts([phrase('## What to do'), joinTexts(lines, '\n')], '\n\n');
}
