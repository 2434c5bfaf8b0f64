import assert from 'node:assert/strict';
import { join } from 'node:path';
import fc from 'fast-check';
import { stringify } from 'yaml';
import { readPlan } from '../../src/cli/plan-file';
import { tower } from '../support/cli';
import { Folder } from '../support/repository';
import { scratchFolder } from '../support/scratch';
import { failsWith, TowerFixture } from '../support/tower';

const missions = [{ title: 'Café 登录', scope: ['src', '!src/old'] }];
const YAML = '- title: Café 登录\n  scope:\n    - src\n    - "!src/old"\n';
const JSON_TEXT = JSON.stringify({ missions }, undefined, 2);

describe('a plan file', () => {
  const folder = new Folder(scratchFolder());
  function read(name: string, content: string | Buffer) {
    folder.write({ [name]: content });
    return readPlan(join(folder.path, name));
  }

  for (const [form, name, content] of [
    ['a YAML list', 'plan.yml', YAML],
    ['YAML under missions', 'plan', `# Ours\n---\nmissions:\n${YAML}`],
    ['YAML with a BOM and CRLF', 'PLAN.YAML', `\ufeff${YAML.replaceAll('\n', '\r\n')}`],
    ['YAML in a Markdown fence', 'plan.txt', `\`\`\`yaml\n${YAML}\`\`\`\n`],
    ['a JSON list', 'plan.json', JSON.stringify(missions)],
    [
      'JSON with comments',
      'plan.txt',
      `// Ours\n{"$schema": "x", /* all */ "missions": ${JSON.stringify(missions)},}`,
    ],
    ['JSON in UTF-16', 'plan.JSON', Buffer.from(`\ufeff${JSON_TEXT}`, 'utf16le')],
  ]) {
    it(`may be ${form}`, async () => assert.deepEqual(await read(name, content), { missions }));
  }

  it('keeps what looks like a number or a date as it is written', async () => {
    const plan = await read('plan.yaml', '- {title: 1.10, key: 007, tasks: [2024-01-01, no], deps: }');
    assert.deepEqual(plan.missions, [{ title: '1.10', key: '007', tasks: ['2024-01-01', 'no'], deps: null }]);
  });

  for (const [fault, name, content, message] of [
    ['an unquoted exclusion', 'a.yaml', '- title: A\n  scope:\n    - !src/old\n', /line 3.*quotes/],
    ['an unquoted star', 'a.yaml', '- title: A\n  scope:\n    - *.md\n', /quotes/],
    ['tabs', 'a.yaml', 'missions:\n\t- title: A\n', /Tabs.*line 2/],
    ['two documents', 'a.yaml', `${YAML}---\n${YAML}`, /several YAML documents/],
    ['a YAML key given twice', 'a.yaml', '- title: A\n  title: B\n', /unique.*line 2/],
    ['a JSON key given twice', 'a.json', '[{"title": "A",\n"title": "B"}]', /line 2.*"title" is given twice/],
    ['JSON that is cut off', 'a.json', JSON_TEXT.slice(0, -2), /line 10.*close brace expected/],
    ['deep nesting', 'a.json', '['.repeat(100_000), /limit of 64/],
    ['too many bytes', 'a.json', JSON_TEXT.padEnd(4 * 2 ** 20 + 1), /limit of 4 MiB/],
    ['a legacy code page', 'a.yaml', Buffer.from('- title: Café', 'latin1'), /Save it as UTF-8/],
    ['prose', 'a.txt', 'Do the thing', /no list of missions/],
    ['nothing', 'a.yaml', '\n', /is empty/],
  ]) {
    it(`is refused for ${fault}`, () => failsWith(read(name, content), 'invalid-argument', message));
  }

  it('reads back any text, from JSON and YAML alike', async () => {
    const plans = fc.array(
      fc.record({ title: fc.string(), tasks: fc.array(fc.string()) }, { noNullPrototype: true }),
      { minLength: 1 },
    );
    const property = fc.asyncProperty(plans, async (list) => {
      for (const text of [JSON.stringify(list), stringify(list)]) {
        assert.deepEqual(await read('plan', text), { missions: list });
      }
    });
    await fc.assert(property, { seed: 1, numRuns: 50 });
  });

  it('comes from the standard input, and is stored whole or not at all', async () => {
    const fixture = await TowerFixture.create();
    const plan = (input: string) => tower(fixture.repo.path, ['plan', '-'], { input });
    const wrong = await plan(`${YAML}- titel: B\n`);
    assert.equal(wrong.code, 2);
    assert.match(wrong.stderr, /Nothing was stored[^]*\n {2}missions\[1\].*titel.*title/);
    assert.match((await plan(YAML)).stdout, /M1 +planned +Café 登录/);
    assert.deepEqual((await fixture.mission('M1')).scope, missions[0].scope);
  });
});
