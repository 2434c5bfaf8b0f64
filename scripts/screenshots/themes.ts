import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Editor } from '../../test/support/editor';
import { createRepository } from '../../test/support/repository';
import { ROOT } from '../toolchain/cache';

/** The variables of the editor's theme that the built pages name. */
export function themeVariablesInUse() {
  const folder = join(ROOT, 'dist/webview');
  const sources = readdirSync(folder).filter((file) => /\.(js|css)$/.test(file));
  const names = sources.flatMap(
    (file) => readFileSync(join(folder, file), 'utf8').match(/--vscode-[\w-]+/g) ?? [],
  );
  return [...new Set(names)].sort();
}

/** Writes down their values in the real editor, for the tests that show the pages in bare Chromium. */
export async function recordThemes() {
  const editor = await Editor.start({ folder: createRepository().path });
  const themes = {};
  try {
    await editor.command('Tower: Open Board');
    for (const theme of ['light', 'high-contrast', 'dark'] as const) {
      await editor.setTheme(theme);
      const values = await editor
        .webview()
        .locator(`body.vscode-${theme}`)
        .evaluate(
          (body, names) => names.map((name) => [name, getComputedStyle(body).getPropertyValue(name) || null]),
          themeVariablesInUse(),
        );
      themes[theme] = Object.fromEntries(values);
    }
  } finally {
    await editor.stop();
  }
  writeFileSync(join(ROOT, 'test/pages/support/themes.json'), `${JSON.stringify(themes, null, 2)}\n`);
}
