import assert from 'node:assert/strict';
import fc from 'fast-check';
import { parameterFor } from '../../src/cli/parameter-names';
import { createProgram } from '../../src/cli/program';
import { clip, Screen } from '../../src/cli/terminal/screen';
import { OPERATION_NAMES } from '../../src/tower/registry';
import { describeTool } from '../../src/tower/tools';
import { RELEASED_OPERATIONS } from '../support/released-roles';

function printed(terminal: object, print: (screen: Screen) => void, env = {}) {
  const [saved, chunks] = [process.env, []];
  process.env = env;
  try {
    print(new Screen({ ...terminal, write: (text) => chunks.push(text) }));
  } finally {
    process.env = saved;
  }
  return chunks.join('');
}

describe('the commands', () => {
  const { commands } = createProgram();

  it('cover every released operation, each with help', () => {
    for (const name of RELEASED_OPERATIONS) {
      assert.ok(
        commands.some((command) => command.name() === name),
        name,
      );
    }
    for (const command of commands) {
      const parts = [...command.options, ...command.registeredArguments].map(
        ({ description }) => description,
      );
      assert.ok([command.description(), ...parts].every(Boolean), command.name());
    }
  });

  it('take only what their operations know, or what they translate', async () => {
    const strangers = [];
    for (const command of commands.filter((each) => OPERATION_NAMES.includes(each.name()))) {
      const { properties } = (await describeTool(command.name())).inputSchema;
      const names = [
        ...command.options.map((option) => option.attributeName()),
        ...command.registeredArguments.map((argument) => argument.name()),
      ];
      const unknown = names.filter((name) => !(parameterFor(name) in properties));
      strangers.push(...unknown.map((name) => `${command.name()} ${name}`));
    }
    assert.deepEqual(strangers, [
      'status watch',
      'plan file',
      'compare patch',
      'diff nameOnly',
      'review finding',
    ]);
  });
});

describe('the screen', () => {
  const done = (screen: Screen) => screen.done('Yes');

  it('has colour only on a terminal that wants it', () => {
    assert.equal(printed({ isTTY: true }, done), '\x1b[32m✓ \x1b[0mYes\n');
    assert.equal(printed({}, done), '✓ Yes\n');
    for (const env of [{ NO_COLOR: '1' }, { TERM: 'dumb' }]) {
      assert.equal(printed({ isTTY: true }, done, env), '✓ Yes\n');
    }
  });

  it('lines up wide letters, drops empty columns and fits the terminal', () => {
    const rows = [
      ['修复登录', '', 'a'],
      ['Two\nlines and a great deal more', '', 'b'],
    ];
    assert.deepEqual(
      printed({ columns: 24 }, (screen) => screen.table(['TITLE', 'NONE', 'ID'], rows)).split('\n'),
      ['TITLE                 ID', '修复登录              a', 'Two lines and a gre…  b', ''],
    );
  });

  it('cuts between whole characters, however many code points they have', () => {
    assert.deepEqual([clip('修复登录', 6), clip('👩‍💻👩‍💻👩‍💻', 5), clip('ที่นี่ดี', 3)], ['修复…', '👩‍💻👩‍💻…', 'ที่นี่ดี']);
  });

  it('passes on no control character', () => {
    const unit = fc.constantFrom(...'\x1b\x9b\x07\r\b[]0;2JmA\u202e');
    const property = fc.property(fc.string({ unit }), (text) => {
      const output = printed({}, (screen) => {
        screen.line(text, ['red', text]);
        screen.table(['A'], [[text]]);
      });
      assert.doesNotMatch(output, /(?!\n)[\p{Cc}\u202e]/u);
    });
    fc.assert(property, { seed: 1 });
  });
});
