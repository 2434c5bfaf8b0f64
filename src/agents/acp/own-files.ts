import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { basename, join, sep } from 'node:path';
import type { Confinement } from '../../platform/confinement';
import { namesIn } from '../../platform/files';
import { ACP_PRESETS } from './presets';
import type { AcpPreset, OwnFiles } from './presets/preset';

/** Settings often name a script that lies beside them, such as a hook or a status line. */
const SCRIPT = /\.(sh|bash|zsh|ps1|py|rb|[cm]?[jt]s)$/;

/** What an agent's main settings hold when they say nothing. */
const EMPTY_SETTINGS = new Map([
  ['settings.json', '{}\n'],
  ['config.toml', ''],
]);
const HARMLESS_WHEN_EMPTY = /\.(md|env)$/;

/**
 * Lets an agent write its own state in the sandbox. Its settings stay as they are, because the user's other
 * sessions run what those say, outside any sandbox.
 */
export async function withOwnFiles(
  confinement: Confinement,
  agent: AcpPreset | string,
  env: NodeJS.ProcessEnv,
  home: string,
): Promise<Confinement> {
  const { state = [], settings = [] } =
    (typeof agent === 'string' ? usualPlaces(agent, env, home) : agent.ownFiles?.(env, home)) ?? {};
  await Promise.all(state.map((folder) => mkdir(folder, { recursive: true })));
  const guarded = await Promise.all(settings.map(guardable));
  const scripts = await Promise.all(
    state.map(async (folder) =>
      (await namesIn(folder)).filter((name) => SCRIPT.test(name)).map((name) => join(folder, name)),
    ),
  );
  return {
    ...confinement,
    writable: [...confinement.writable, ...state],
    readOnly: [...confinement.readOnly, ...guarded.flat(), ...scripts.flat()],
  };
}

/**
 * Where a read-only path is missing, the sandbox puts an empty file there while it runs, which the user's other
 * sessions see too. So what would not be valid as an empty file is made properly, or left unguarded.
 */
async function guardable(path: string): Promise<string[]> {
  if (existsSync(path) || HARMLESS_WHEN_EMPTY.test(path)) return [path];
  const content = EMPTY_SETTINGS.get(basename(path));
  if (path.endsWith(sep)) await mkdir(path, { recursive: true });
  else if (content !== undefined) await writeFile(path, content, { flag: 'a' });
  else return [];
  return [path];
}

/** For a program without a preset: folders of its name, and those of the agents that it may be a wrapper of. */
function usualPlaces(program: string, env: NodeJS.ProcessEnv, home: string): OwnFiles {
  const named = ['.', '.local/share/', '.local/state/', '.cache/'].map((start) =>
    join(home, start + program),
  );
  // A folder such as ~/.cargo belongs to the program that runs the agent, and holds other programs.
  const own = named.filter((folder) => existsSync(folder) && !existsSync(join(folder, 'bin')));
  const known = ACP_PRESETS.flatMap((preset) => preset.ownFiles?.(env, home) ?? []).filter(({ state }) =>
    state.every((folder) => existsSync(folder)),
  );
  return {
    state: [...own, ...known.flatMap(({ state }) => state)],
    settings: known.flatMap(({ settings }) => settings),
  };
}
