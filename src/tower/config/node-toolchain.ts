import { parse } from 'jsonc-parser';
import * as z from 'zod';
import type { ProjectFiles, Toolchain } from './toolchain';

interface Manager {
  lockfiles: string[];
  program: string;
  /** Installs exactly what the lockfile says. It fails where that is out of date, so it cannot regenerate one. */
  install: string;
  regenerate: string;
}

const YARN_CLASSIC: Manager = {
  lockfiles: ['yarn.lock'],
  program: 'yarn',
  install: 'yarn install --frozen-lockfile',
  // It has no way to write the lockfile alone.
  regenerate: 'yarn install --ignore-scripts',
};

const YARN_BERRY: Manager = {
  ...YARN_CLASSIC,
  install: 'yarn install --immutable',
  regenerate: 'yarn install --mode=update-lockfile',
};

const managers = (yarn: Manager): Manager[] => [
  {
    lockfiles: ['pnpm-lock.yaml'],
    program: 'pnpm',
    install: 'pnpm install --frozen-lockfile',
    // Where the variable CI is set, pnpm freezes the lockfile unless told not to.
    regenerate: 'pnpm install --lockfile-only --no-frozen-lockfile',
  },
  yarn,
  {
    lockfiles: ['bun.lock', 'bun.lockb'],
    program: 'bun',
    install: 'bun install --frozen-lockfile',
    regenerate: 'bun install --lockfile-only',
  },
  {
    lockfiles: ['npm-shrinkwrap.json', 'package-lock.json'],
    program: 'npm',
    install: 'npm ci',
    regenerate: 'npm install --package-lock-only',
  },
];

const CHECK_SCRIPTS = ['lint', 'typecheck', 'test'];
const NEEDS_INSTALL = ['dependencies', 'devDependencies', 'optionalDependencies', 'workspaces'];

/** These servers ignore PORT and take `--port`. Added words reach only the last command of a script. */
const ENDS_WITH_PORT_TAKER =
  /(^|&&\s*)(vite|astro dev|ng serve|webpack serve|webpack-dev-server|wrangler dev)(?!.*--port)(\s[^&|;]*)?$/;

const manifestSchema = z
  .looseObject({
    scripts: z.record(z.string(), z.unknown()).catch({}),
    packageManager: z.string().catch(''),
  })
  .catch({ scripts: {}, packageManager: '' });

export async function nodeToolchain(files: ProjectFiles, platform = process.platform): Promise<Toolchain> {
  const manifest = manifestSchema.parse(parse(await files.read('package.json')));
  const isBerry =
    /^yarn@(?!1\.)/.test(manifest.packageManager) || /^__metadata:/m.test(await files.read('yarn.lock'));
  const found = managers(isBerry ? YARN_BERRY : YARN_CLASSIC).flatMap((manager) =>
    manager.lockfiles
      .filter((name) => files.names.includes(name))
      .map((lockfile) => ({ ...manager, lockfile })),
  );
  // A project that has changed its package manager may still hold the old one's lockfile.
  const manager = found.find(({ program }) => manifest.packageManager.startsWith(`${program}@`)) ?? found[0];

  const program = manager?.program ?? 'npm';
  const checks = CHECK_SCRIPTS.filter((name) => isRealScript(manifest.scripts[name])).map((name) =>
    // `bun test` is Bun's own test runner, not the script.
    name === 'test' && program !== 'bun' ? `${program} test` : `${program} run ${name}`,
  );
  const run = devCommand(program, manifest.scripts.dev, platform);
  if (manager) {
    return { setup: [manager.install], checks, run, regenerate: { [manager.lockfile]: manager.regenerate } };
  }
  // A lockfile that the set-up wrote would look like the mission's work.
  const setup = NEEDS_INSTALL.some((field) => field in manifest) ? ['npm install --no-package-lock'] : [];
  return { setup, checks, run };
}

function devCommand(program: string, script: unknown, platform: NodeJS.Platform): string | undefined {
  if (typeof script !== 'string') return undefined;
  if (!ENDS_WITH_PORT_TAKER.test(script)) return `${program} run dev`;
  const port = platform === 'win32' ? '%TOWER_PORT%' : '$TOWER_PORT';
  // npm needs the dashes, and the others would hand them on to the script.
  return `${program} run dev${program === 'npm' ? ' --' : ''} --port ${port}`;
}

/** `npm init` writes a test script that only fails. */
function isRealScript(script: unknown): boolean {
  return typeof script === 'string' && !script.includes('no test specified');
}
