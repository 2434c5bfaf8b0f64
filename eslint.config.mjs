import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

const RAW_GIT_METHODS = ['run', 'ask', 'answer', 'attempt', 'withConfig', 'withEnvironment', 'forTrial'];

/** Goes by the type of the object, because other classes have a `run` too and a `Git` can have any name. */
const noRawGit = {
  meta: {
    messages: { raw: 'Git.{{name}} is only for src/tower/git. Call a typed verb from there, or add one.' },
  },
  create: (context) => ({
    MemberExpression(node) {
      const name = node.property.name ?? node.property.value;
      if (!RAW_GIT_METHODS.includes(name)) return;
      const type = context.sourceCode.parserServices.getTypeAtLocation(node.object).getNonNullableType();
      if (type.getSymbol()?.name === 'Git') context.report({ node, messageId: 'raw', data: { name } });
    },
  }),
};

/** A typed rule's verdict on one file rests on all the others. As a setting, this clears the cache when any changes. */
function digestOfTypedCode() {
  const at = (path) => join(import.meta.dirname, path);
  const sources = ['src', 'webview']
    .flatMap((folder) => readdirSync(at(folder), { recursive: true }).map((file) => join(folder, file)))
    .filter((file) => /\.(tsx?|json)$/.test(file));
  const hash = createHash('sha256');
  for (const file of [...sources, 'tsconfig.json', 'package-lock.json', 'eslint.config.mjs']) {
    hash.update(file).update(readFileSync(at(file)));
  }
  return hash.digest('hex');
}

export default defineConfig(
  { ignores: ['dist', '.cache', 'test/fixtures'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node }, rules: { curly: ['error', 'multi-line'], eqeqeq: 'error' } },
  {
    files: ['{src,webview}/**/*.{ts,tsx}'],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    settings: { typedCode: digestOfTypedCode() },
    rules: {
      'no-restricted-syntax': [
        'error',
        {
          selector:
            "CallExpression[callee.property.name='executeCommand'][arguments.0.value=/^(tower|scout)\\./]",
          message: 'Run our own commands with `execute` of views/ui/commands.ts, which checks the id.',
        },
      ],
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  {
    files: ['src/**/*.ts'],
    ignores: ['src/tower/git/**'],
    plugins: { tower: { rules: { 'no-raw-git': noRawGit } } },
    rules: {
      'tower/no-raw-git': 'error',
      'no-restricted-imports': [
        'error',
        {
          patterns: [
            {
              regex: '(^|/)git/[^/]+$',
              importNamePattern: '^(fromStdin|literal|splitNul|joinNul|gitError|EVERY_CHANGE|parse[A-Z].*)$',
              message: "Only src/tower/git builds git's arguments and parses its output.",
            },
          ],
        },
      ],
    },
  },
  {
    files: ['{test,bench,scripts}/**/*.{ts,tsx}'],
    extends: [typescript.configs.recommended],
  },
  { files: ['test/**'], languageOptions: { globals: globals.mocha } },
);
