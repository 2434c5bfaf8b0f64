import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { ROOT } from '../toolchain/cache';
import { commandContributions } from './commands';
import { settingContributions } from './settings';

const read = (file: string) => JSON.parse(readFileSync(join(ROOT, file), 'utf8'));

/** Leaves out the old titles, so that a command that has gone leaves none behind. */
function withoutTitles(file: string) {
  return Object.fromEntries(Object.entries(read(file)).filter(([key]) => !key.startsWith('command.')));
}

/** The files that follow from the table of commands and the configuration's schema, as they should be now. */
export function generatedFiles(): Record<string, unknown> {
  const { commands, menus, titles } = commandContributions();
  const { properties, descriptions, fileSchema } = settingContributions();
  const manifest = read('package.json');
  Object.assign(manifest.contributes, { commands, menus });
  manifest.contributes.configuration[0].properties = properties;

  const chinese = read('l10n/zh-cn/commands.json');
  const chineseTitles = Object.entries(titles).flatMap(([key, title]) =>
    title in chinese ? [[key, chinese[title]]] : [],
  );
  const { '//': credit, ...chineseTexts } = withoutTitles('package.nls.zh-cn.json');
  return {
    'package.json': manifest,
    'package.nls.json': { ...titles, ...withoutTitles('package.nls.json'), ...descriptions },
    'package.nls.zh-cn.json': { '//': credit, ...Object.fromEntries(chineseTitles), ...chineseTexts },
    'media/config.schema.json': fileSchema,
  };
}

export async function main() {
  for (const [file, content] of Object.entries(generatedFiles())) {
    const filepath = join(ROOT, file);
    writeFileSync(
      filepath,
      await format(JSON.stringify(content, null, 2), { ...(await resolveConfig(filepath)), filepath }),
    );
  }
}
