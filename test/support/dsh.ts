import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { appendFileSync, existsSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { buildSync } from 'esbuild';
import { ScriptedModel, scriptedDshEnvironment } from '../../scripts/scripted-model';
import { dsh, newestDsh } from '../../scripts/toolchain/tools';
import { planConnection } from '../../src/agents/dsh/connection';
import type { AgentRuntime, ConversationEvent, ConversationRequest } from '../../src/agents/runtime';
import { createRuntimes, type RuntimeOptions } from '../../src/agents/runtimes';
import { Folder } from './repository';
import { eventually, scratchFolder } from './scratch';

const root = join(__dirname, '../..');

let builtPlugin: string | undefined;

/** The plugin, bundled from today's source once for each test process. */
export function pluginPath() {
  if (!builtPlugin) {
    builtPlugin = join(scratchFolder('plugin'), 'dsh-plugin.mjs');
    buildSync({
      entryPoints: [join(root, 'src/dsh-plugin/index.ts')],
      outfile: builtPlugin,
      bundle: true,
      platform: 'node',
      format: 'esm',
      // For the CommonJS packages in it. The real build adds the same.
      banner: {
        js: "import { createRequire } from 'node:module'; const require = createRequire(import.meta.url);",
      },
      loader: { '.md': 'text' },
    });
  }
  return builtPlugin;
}

export type Release = 'pinned' | 'newest';

/** Of this process's variables, an agent gets only those that programs need to run, and git's. */
function cleanEnvironment(): NodeJS.ProcessEnv {
  const kept =
    /^(PATH|PATHEXT|SystemRoot|ComSpec|TEMP|TMP|TMPDIR|LANG|GIT_.*|XDG_CACHE_HOME|NODE_COMPILE_CACHE)$/i;
  const HOME = scratchFolder('home');
  const variables = Object.entries(process.env).filter(([name]) => kept.test(name));
  return { ...Object.fromEntries(variables), HOME, USERPROFILE: HOME };
}

/** Real DSH with a home of its own, against a scripted model. DSH starts at first use. */
export class ScriptedDsh {
  /** What `start` runs unless it is told otherwise. The peers change it, to run a suite again. */
  static release: Release = 'pinned';
  readonly home = scratchFolder('dsh-home');
  /** The variables to give any other process that is to start this DSH. */
  readonly env;
  /** Those on top of a clean environment: all that DSH gets. */
  readonly wholeEnv: NodeJS.ProcessEnv;
  readonly log: string[] = [];
  readonly runtimes;
  private readonly created: { dispose(): Promise<void> }[] = [];

  private constructor(
    readonly release: Release,
    readonly model: ScriptedModel,
    /** The command line that starts DSH. `env.PATH` also finds it as `dsh`. */
    readonly command: string[],
    PATH: string,
  ) {
    this.env = { ...scriptedDshEnvironment(this.home, model.url), PATH };
    this.wholeEnv = { ...cleanEnvironment(), ...this.env };
    this.runtimes = this.createRuntimes();
  }

  static async start(release = ScriptedDsh.release) {
    const tool = await (release === 'pinned' ? dsh() : newestDsh());
    const command = 'program' in tool ? [tool.program] : [tool.node, tool.entry];
    return new ScriptedDsh(release, await ScriptedModel.start(), command, tool.path);
  }

  /** Another set on the same home, as after a reload. `dispose` ends it too. */
  createRuntimes({ env, ...options }: Partial<RuntimeOptions> = {}) {
    const runtimes = createRuntimes({
      pluginPath: pluginPath(),
      log: (line) => this.log.push(line),
      env: { ...this.wholeEnv, ...env },
      ...options,
    });
    this.created.push(runtimes);
    return runtimes;
  }

  /** Appends to the home's patch file. */
  addRows(rows: object[]) {
    appendFileSync(
      join(this.home, 'cordis.patch.yml'),
      rows.map((row) => `- ${JSON.stringify(row)}\n`).join(''),
    );
  }

  saveCredentials(document: object) {
    writeFileSync(join(this.home, '.credentials.yaml'), JSON.stringify(document), { mode: 0o600 });
  }

  /** Leaves the home as Connect DSH does, without its check. */
  async connect(editPlugin = (source: string) => source) {
    new Folder(this.home).write({
      'cordis.patch.yml': (await planConnection(this.home)).after,
      'tower-mode/plugin.mjs': editPlugin(readFileSync(pluginPath(), 'utf8')),
    });
  }

  /** The process id of the DSH that started last. */
  get pid() {
    return Number([...this.log.join('\n').matchAll(/DSH runs as process (\d+)/g)].at(-1)![1]);
  }

  /** Kills that DSH as a crash would. */
  crash() {
    process.kill(this.pid, 'SIGKILL');
  }

  async dispose() {
    await Promise.all(this.created.map((runtimes) => runtimes.dispose()));
    await this.model.close();
  }
}

/** A folder as Set Up DSH leaves it, and a PATH with a Node for it and no `dsh`. */
export async function installedCopy() {
  const { node, entry } = await dsh();
  const installFolder = join(scratchFolder('storage'), 'dsh');
  symlinkSync(join(entry, '../../../../..'), installFolder, 'junction');
  const others = process.env.PATH!.split(delimiter).filter((folder) => !existsSync(join(folder, 'dsh')));
  return { installFolder, PATH: [dirname(node), ...others].join(delimiter) };
}

/** The ids of every process under this one. A sandboxed shell cannot tell its own, having a namespace to itself. */
export function descendantsOf(pid: number): number[] {
  const table = execFileSync('ps', ['-A', '-o', 'pid=,ppid='], { encoding: 'utf8' });
  const rows = [...table.matchAll(/(\d+) +(\d+)/g)].map((row) => row.slice(1).map(Number));
  const found = [pid];
  for (const known of found) for (const [child, parent] of rows) if (parent === known) found.push(child);
  return found.slice(1);
}

/** Opens a conversation that records its events. */
export async function converse(runtime: AgentRuntime, request: Partial<ConversationRequest> = {}) {
  const events: ConversationEvent[] = [];
  const cwd = request.cwd ?? scratchFolder();
  const conversation = await runtime.open({
    id: `test-${randomUUID()}`,
    access: 'write',
    onEvent: (event) => events.push(event),
    ...request,
    cwd,
  });
  const all = <T extends ConversationEvent['type']>(type: T) =>
    events.filter((event): event is ConversationEvent & { type: T } => event.type === type);
  const turnEnd = (index = 0) => eventually('the end of the turn', () => all('turn-end')[index]);
  return {
    conversation,
    cwd,
    events,
    all,
    turnEnd,
    textOf: (type: 'text' | 'reasoning') =>
      all(type)
        .map(({ text }) => text)
        .join(''),
    /** Prompts, and waits for the end of that turn. */
    async turn(text: string) {
      const index = all('turn-end').length;
      await conversation.prompt(text);
      return turnEnd(index);
    },
  };
}
