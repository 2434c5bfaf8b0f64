import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';
import { commandTitles } from '../../scripts/manifest/commands';
import { ROOT } from '../../scripts/toolchain/cache';
import { NOTICES, PROBLEMS } from '../../src/scout/messages';

const read = (file: string) => readFileSync(join(ROOT, file), 'utf8');
const filesIn = (folder: string) =>
  readdirSync(join(ROOT, folder), { recursive: true, encoding: 'utf8' }).map((file) => join(folder, file));
/** Placeholders, icons and link targets, which a translation must carry over. */
const slots = (text: string) =>
  text.match(/\{\d+\}|\$\([\w~-]+\)|\(command:[\w.]+\)|#[\w.]+#/g)?.sort() ?? [];

/** The literal first argument of every `t(…)`, `l10n.t(…)`, `phrase(…)` and `step(…)` in a source file. */
function textsIn(file: string) {
  const texts: string[] = [];
  const visit = (node: ts.Node) => {
    if (
      ts.isCallExpression(node) &&
      /^(((vscode\.)?l10n\.)?t|phrase|step)$/.test(node.expression.getText())
    ) {
      const [text] = node.arguments;
      if (text && ts.isStringLiteralLike(text)) texts.push(text.text);
      else {
        assert.ok(text && !ts.isTemplateExpression(text), `${file}: ${node.getText()} cannot be translated`);
      }
    }
    node.forEachChild(visit);
  };
  visit(ts.createSourceFile(file, read(file), ts.ScriptTarget.Latest, true));
  return texts;
}

function assertTranslated(english: [key: string, text: string][], chinese: Record<string, string>) {
  const keys = new Set(english.map(([key]) => key));
  assert.ok(keys.size > 0);
  assert.deepEqual(
    {
      lacking: [...keys].filter((key) => !chinese[key]),
      unused: Object.keys(chinese).filter((key) => key !== '//' && !keys.has(key)),
    },
    { lacking: [], unused: [] },
  );
  for (const [key, text] of english) assert.deepEqual(slots(String(chinese[key])), slots(text), key);
}

describe('the Chinese translation', () => {
  it('covers every text of the editor and the webviews', () => {
    const sources = [...filesIn('src'), ...filesIn('webview')].filter((file) => /\.tsx?$/.test(file));
    const bundle = Object.assign({}, ...filesIn('l10n/zh-cn').map((file) => JSON.parse(read(file))));
    assertTranslated(
      [
        ...sources.flatMap(textsIn),
        ...commandTitles(),
        ...Object.values(PROBLEMS),
        ...Object.values(NOTICES),
      ].map((text) => [text, text]),
      bundle,
    );
  });

  it('covers every text of the manifest, and says that a model made it', () => {
    const english = JSON.parse(read('package.nls.json'));
    const chinese = JSON.parse(read('package.nls.zh-cn.json'));
    const used = [...read('package.json').matchAll(/"%([\w.]+)%"/g)].map(([, key]) => key);
    assert.deepEqual(new Set(used), new Set(Object.keys(english)));
    assertTranslated(Object.entries(english), chinese);
    assert.match(chinese['//'], /language model/);
  });
});
