import { realpath } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import which from 'which';
import { CodedError } from '../../platform/errors';
import { exists } from '../../platform/files';
import { runProcess } from '../../platform/process';
import { findProgram } from '../find-program';
import { ADVICE, OLDEST_NODE } from './advice';

/** DSH's script, from the folder into which it was installed. */
export const DSH_SCRIPT = join('node_modules', '@deepseek-ai', 'dsh', 'lib', 'bin.js');

/** Turns a command into one that can run: the program found, and a script given a Node that is new enough. */
export async function locateDsh(command: string[], env: NodeJS.ProcessEnv): Promise<string[]> {
  const [program = 'dsh', ...args] = command;
  const found = isScript(program) && (await exists(program)) ? program : await findProgram(program, env);
  if (!found) throw unavailable(ADVICE.missing(program));

  if (/^node(\.exe)?$/i.test(basename(found))) {
    const script = args.find(isScript);
    if (script && !(await exists(script))) throw unavailable(ADVICE.missing(script));
    // DSH starts in a folder of its own, where a relative path would lead nowhere.
    return [await firstUsableNode([found], env), ...args.map((arg) => (arg === script ? resolve(arg) : arg))];
  }
  // npm links `dsh` to a script, which would otherwise take the first Node on PATH, however old.
  const target = await realpath(found);
  return isScript(target) ? [await findNode(env), target, ...args] : [found, ...args];
}

/** A Node that can run DSH: one on PATH, or this process's own unless that is really Electron. */
export async function findNode(env: NodeJS.ProcessEnv): Promise<string> {
  const onPath = await which('node', { path: env.PATH ?? env.Path, all: true, nothrow: true });
  return firstUsableNode([...(onPath ?? []), ...(process.versions.electron ? [] : [process.execPath])], env);
}

async function firstUsableNode(candidates: string[], env: NodeJS.ProcessEnv): Promise<string> {
  const seen: string[] = [];
  for (const node of new Set(candidates)) {
    const run = await runProcess({
      command: node,
      args: ['--version'],
      cwd: homedir(),
      env,
      timeoutMs: 30_000,
    });
    const version = /^v(\d\S*)/.exec(run.stdout.toString())?.[1];
    if (version && version.localeCompare(OLDEST_NODE, 'en', { numeric: true }) >= 0) return node;
    seen.push(`${node} is ${version ?? 'not working'}`);
  }
  throw unavailable(ADVICE.wrongNode(seen.join(', ') || 'there is none on PATH'));
}

function isScript(path: string): boolean {
  return /\.[cm]?js$/.test(path);
}

function unavailable(message: string): CodedError {
  return new CodedError('spawn-unavailable', message);
}
