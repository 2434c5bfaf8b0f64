import { cpSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { stringify } from 'yaml';
import manifest from '../../package.json';
import { PINNED_DSH } from '../../src/agents/dsh/advice';
import { PACKAGE_ROW, type PluginConfig } from '../../src/agents/dsh/protocol';
import { execute, ROOT } from './cache';

const NAME = `${manifest.name}-dsh`;

const MANIFEST = {
  name: NAME,
  version: manifest.version,
  description:
    'Gives DSH the /tower command: several agents on one git repository, with a gate before every merge.',
  license: manifest.license,
  main: 'dsh-plugin.mjs',
  bin: { tower: 'cli.js' },
  engines: { dsh: `>=${PINNED_DSH}` },
  dsh: { bundle: { patch: './cordis.patch.yml' } },
};

/** Packs the built plugin, the `tower` command and the manual for `dsh plugin add`. Returns the tarball's path. */
export function packForDsh(destination: string): string {
  const folder = mkdtempSync(join(tmpdir(), 'tower-pack-'));
  try {
    const built = readdirSync(join(ROOT, 'dist')).filter((file) =>
      /^(cli.*\.js|dsh-plugin\.mjs|seccomp)$/.test(file),
    );
    for (const file of [...built.map((name) => `dist/${name}`), 'LICENSE', 'README.md', 'docs']) {
      cpSync(join(ROOT, file), join(folder, basename(file)), { recursive: true });
    }
    const config: PluginConfig = { packaged: true };
    writeFileSync(
      join(folder, 'cordis.patch.yml'),
      stringify([{ insert: [{ id: PACKAGE_ROW, name: NAME, config }] }]),
    );
    writeFileSync(join(folder, 'package.json'), JSON.stringify(MANIFEST, null, 2));
    return join(
      destination,
      execute('npm', ['pack', '--silent', '--pack-destination', destination], folder).trim(),
    );
  } finally {
    rmSync(folder, { recursive: true });
  }
}
