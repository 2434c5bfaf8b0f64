import { existsSync, readFileSync } from 'node:fs';
import { extname, join } from 'node:path';
import type { MissionView } from '../../src/tower/queries/presentation';
import { isExclusion, scopeTest } from '../../src/tower/rules/scope';
import { call, type ModelRequest, type Reply, say, type ScriptedModel } from '../scripted-model';
import { execute } from '../toolchain/cache';
import { MISSIONS } from './project';

/** Yields the model's next answer, and is resumed with the result of the tool that it called. */
type Part<Result = void> = Generator<Reply, Result, string>;

const MOST_STEPS = 2000;

/** Plays the worker, the reviewer and the planner, for any mission. `pauseMs` makes them slow enough to watch. */
export function scriptAgents(model: ScriptedModel, pauseMs = 120) {
  const play = (tool: string, part: (missionId: string) => Part) => {
    const playing = new Map<string, Part>();
    const step = ({ conversation, prompt, results }: ModelRequest): Reply => {
      if (!playing.has(conversation)) {
        playing.set(conversation, part(/# Mission (M\d+)/.exec(prompt)?.[1] ?? ''));
      }
      const { value } = playing.get(conversation)!.next(results.at(-1) ?? '');
      return { ...(value ?? say('The script has ended.')), pace: { chars: 12, ms: pauseMs } };
    };
    model.when(({ tools }) => tools.includes(tool), ...Array(MOST_STEPS).fill(step));
  };
  play('tower_commit', worker);
  play('tower_review', reviewer);
  play('tower_plan', planner);
}

const because = (reasoning: string, reply: Reply): Reply => ({ ...reply, reasoning });

function* worker(missionId: string): Part {
  for (;;) {
    yield because('First my mail.', call('tower_inbox'));
    const status = yield because('Then where the mission stands.', call('tower_status', { missionId }));
    yield say(`Scripted: ${yield* turn(JSON.parse(status).missions[0])}`);
  }
}

function* turn(mission: MissionView): Part<string> {
  if (mission.status === 'completed') return 'I have read your message, and a script cannot answer it.';
  const folder = mission.worktree!.path;
  const read = (path: string) =>
    existsSync(join(folder, path)) ? readFileSync(join(folder, path), 'utf8') : undefined;
  const wanted = Object.entries(mission.kind === 'survey' ? {} : edits(mission, read));
  const inScope = ([path]: [string, string]) =>
    mission.resolving?.includes(path) ?? scopeTest(mission.scope)(path);

  for (const [path, content] of wanted.filter(inScope)) {
    if (read(path) !== undefined) {
      yield because('I should see it before I change it.', call('read', { file_path: path }));
    }
    yield because(`Now ${path}.`, call('write', { file_path: path, content }));
  }
  if (wanted.some(inScope)) {
    yield because('That is worth a commit.', call('tower_commit', { message: mission.title }));
  }
  const scope = wanted.filter((edit) => !inScope(edit)).map(([path]) => path);
  if (scope.length > 0 && !mission.notes.includes(ASKED)) {
    yield because('The rest lies outside my scope, so I ask.', call('tower_mission', { scope, note: ASKED }));
    return `I need ${scope.join(', ')}, and have asked for it.`;
  }

  for (const [index, { status }] of mission.tasks.entries()) {
    if (status === 'open') {
      yield because('That task is done.', call('tower_mission', { taskDone: index + 1 }));
    }
  }
  yield because('Has anyone written meanwhile?', call('tower_inbox'));
  const report = `Scripted report: changed ${
    wanted
      .filter(inScope)
      .map(([path]) => path)
      .join(', ') || 'nothing more'
  }.`;
  const result = yield because('Nothing is left.', call('tower_complete', { report }));
  return result.includes('"ok":true') ? 'the mission is complete.' : `Tower refused. ${result}`;
}

const ASKED = 'The export belongs in a file outside my scope.';

/** A conflict keeps both sides, a demo mission gets its prepared files, and anything else gets a note. */
function edits(mission: MissionView, read: (path: string) => string | undefined): Record<string, string> {
  if (mission.resolving?.length) {
    const bothSides = (path: string) => (read(path) ?? '').replace(/^([<=>|])\1{6}.*\n/gm, '');
    return Object.fromEntries(mission.resolving.map((path) => [path, bothSides(path)]));
  }
  const prepared = Object.entries<string>(MISSIONS.find(({ title }) => title === mission.title)?.files ?? {});
  const due = prepared.filter(([path, content]) => !read(path)?.startsWith(content));
  if (due.length > 0) return Object.fromEntries(due);

  const path = placeForNote(mission);
  if (!path) return {};
  const note = `Scripted worker, for ${mission.id}: ${mission.title.replace(/\s+/g, ' ')}`;
  const blank = read(path) === undefined ? '{}' : '';
  const line = { '.js': `// ${note}`, '.json': blank }[extname(path)] ?? note;
  return { [path]: `${read(path) ?? ''}${line}\n` };
}

/** A new file where the scope has room for one, and else one that it covers. */
function placeForNote({ id, scope, worktree }: MissionView) {
  const tracked = execute('git', ['ls-files', '-z'], worktree!.path).split('\0').filter(Boolean);
  const examples = scope
    .filter((glob) => !isExclusion(glob))
    .map((glob) => glob.replace(/\/?\*\*$|\*\*\//g, '').replace(/\{([^,}]*)[^}]*\}|\[(.)[^\]]*\]/g, '$1$2'))
    .map((path) => path.replace(/\*+/g, id.toLowerCase()).replaceAll('?', 'x'))
    .map((path) => (extname(path) || tracked.includes(path) ? path : `${path}/${id}.md`.replace(/^\//, '')));
  return [...examples, ...tracked].find(scopeTest(scope));
}

function* reviewer(missionId: string): Part {
  for (;;) {
    yield because('First my mail.', call('tower_inbox'));
    yield because('Now the changes.', call('tower_diff', { missionId }));
    yield because(
      'A script finds nothing wrong.',
      call('tower_review', { missionId, status: 'clean', merge: 'merge' }),
    );
    yield say('Scripted: the review is clean.');
  }
}

function* planner(): Part {
  yield because('What is in this repository?', call('glob', { pattern: '**/*.js' }));
  const missions = [
    {
      key: 'code',
      title: 'Sketch the goal (scripted)',
      scope: ['src/sketch'],
      tasks: ['Write a first note'],
    },
    { title: 'Describe the goal (scripted)', scope: ['docs/goal'], tasks: ['Write it up'], deps: ['code'] },
  ];
  yield because('A script proposes the same for every goal.', call('tower_plan', { missions, dryRun: true }));
  yield say('Scripted: this plan is the same whatever the goal.');
}
