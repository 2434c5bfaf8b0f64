/** The demo's repository, its planned missions, and what the scripted worker writes for each of them. */

const unit = (name: string, cases: string) => `import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as ${name} from '../src/${name}.js';

test('${name}', () => {
${cases}
});
`;

export const FILES = {
  'README.md': `# Scripted demo

The agents here are real DSH, in real sandboxes and worktrees. **The model behind them is a script**: it needs
no API key, spends no tokens, and understands nothing.

1. Click the **Tower** icon in the activity bar. Four missions are planned.
2. Point at **M1** and click **Spawn Worker**. Watch it edit, commit and complete.
3. Click **Show Changes**, then **Land**: Tower runs the tests and merges. **Undo** takes it back.
4. Point at **Missions**, above the tree, and click **Run Plan** for the rest. One worker will ask you for a wider
   scope: click **Grant Scope**, and the run goes on.
5. Add your own with **New Mission**. The script answers any mission with a note in its scope.

For Scout, press F1 and run **Scout: Open Console**.

1. Press **Start**. The default phrases catch two of seven probes.
2. Press **Record Baseline**. When it is done, the script rolls out a style that no phrase knows.
3. Press **Start** again, and open a catch to see the words that gave it away.
`,
  'package.json': '{ "name": "units", "type": "module", "scripts": { "test": "node --test" } }\n',
  'src/index.js': "export * from './distance.js';\n",
  'src/distance.js': 'export const toKilometres = (miles) => miles * 1.6;\n',
  'test/distance.test.js': unit('distance', '  assert.equal(distance.toKilometres(0), 0);'),
  'docs/units.md': '# Units\n\n- Miles to kilometres\n',
};

export const MISSIONS = [
  {
    key: 'temperature',
    title: 'Convert temperatures',
    scope: ['src/temperature.js', 'test/temperature.test.js'],
    tasks: ['Add toCelsius and toFahrenheit', 'Test the freezing and boiling points'],
    files: {
      'src/temperature.js': `export const toCelsius = (fahrenheit) => ((fahrenheit - 32) * 5) / 9;

export const toFahrenheit = (celsius) => (celsius * 9) / 5 + 32;
`,
      'test/temperature.test.js': unit(
        'temperature',
        '  assert.equal(temperature.toCelsius(32), 0);\n  assert.equal(temperature.toFahrenheit(100), 212);',
      ),
    },
  },
  {
    title: 'Use the exact mile',
    scope: ['src/distance.js', 'test/distance.test.js'],
    tasks: ['Replace 1.6 with the defined length', 'Test one mile'],
    files: {
      'src/distance.js': `const KILOMETRES_PER_MILE = 1.609344;

export const toKilometres = (miles) => miles * KILOMETRES_PER_MILE;
`,
      'test/distance.test.js': unit('distance', '  assert.equal(distance.toKilometres(1), 1.609344);'),
    },
  },
  {
    title: 'Convert weights',
    scope: ['src/weight.js'],
    tasks: ['Add toKilograms', 'Export it'],
    files: {
      'src/weight.js': 'export const toKilograms = (pounds) => pounds * 0.45359237;\n',
      // Outside its scope, so that the worker has to ask.
      'src/index.js': "export * from './distance.js';\nexport * from './weight.js';\n",
    },
  },
  {
    title: 'Document temperatures',
    scope: ['docs'],
    deps: ['temperature'],
    tasks: ['List the new conversions'],
    files: { 'docs/units.md': '# Units\n\n- Miles to kilometres\n- Fahrenheit to Celsius, and back\n' },
  },
];
