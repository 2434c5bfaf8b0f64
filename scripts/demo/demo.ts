import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { TERMINAL } from '../../src/tower/model/callers';
import { Tower } from '../../src/tower/tower';
import { ScriptedModel, scriptedDshEnvironment } from '../scripted-model';
import { execute } from '../toolchain/cache';
import { dsh } from '../toolchain/tools';
import { scriptAgents } from './agents';
import { FILES, MISSIONS } from './project';
import { scoutSettings, scriptScout } from './scout';

/** Starts the scripted model, and gives what an editor needs to run the demo. All of it lives under `home`. */
export async function startDemo(home: string, pauseMs?: number) {
  const { path } = await dsh();
  const folder = join(home, 'units');
  if (!existsSync(folder)) await createProject(folder);

  const model = await ScriptedModel.start();
  scriptAgents(model, pauseMs);
  const scoutFolder = join(home, 'scout');
  scriptScout(model, scoutFolder);
  return {
    folder,
    model,
    env: { ...scriptedDshEnvironment(join(home, 'dsh-home'), model.url), PATH: path },
    settings: {
      'window.title': 'Scripted demo${separator}${rootName}',
      'workbench.startupEditor': 'readme',
      'tower.checks.commands': ['node --test'],
      ...scoutSettings(scoutFolder),
    },
    stop: () => model.close(),
  };
}

async function createProject(folder: string) {
  for (const [name, content] of Object.entries(FILES)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  const git = (...args: string[]) => execute('git', args, folder);
  git('init', '--initial-branch=main', '--template=');
  // The demo must not depend on the user's identity, signing key or hooks.
  const own = {
    'user.name': 'Demo',
    'user.email': 'demo@example.invalid',
    'commit.gpgSign': 'false',
    'core.hooksPath': '.git/hooks',
  };
  for (const [key, value] of Object.entries(own)) git('config', key, value);
  git('add', '--all');
  git('commit', '--message', 'Convert miles to kilometres');

  const tower = await Tower.open(folder);
  const missions = MISSIONS.map(({ key, title, scope, tasks, deps }) => ({ key, title, scope, tasks, deps }));
  await tower.run('plan', { missions }, TERMINAL);
  await tower.dispose();
}
