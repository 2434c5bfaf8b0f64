import assert from 'node:assert/strict';
import { join } from 'node:path';
import fc from 'fast-check';
import type { ConversationEvent } from '../../src/agents/runtime';
import { phrase, render } from '../../src/platform/phrase';
import { GAP, headAndTail } from '../../src/platform/text';
import { BoundedLog } from '../../src/tower/checks/bounded-log';
import type { Message } from '../../src/tower/model/records';
import { operationsFor } from '../../src/tower/registry';
import { entrySchema, type TranscriptEntry } from '../../src/tower/transcript/entries';
import type { Call } from '../../src/tower/transcript/items';
import { relativeTo } from '../../src/tower/transcript/paths';
import { readable } from '../../src/tower/transcript/readable';
import { entryFor } from '../../src/tower/transcript/stored';
import { scratchFolder } from '../support/scratch';

const ROOT = '/trees/M1';
const SEEDED = { seed: 1, numRuns: 200 };
const at = (second: number) => new Date(second * 1000).toISOString();
const call = (id: string, name: string, input: unknown) =>
  ({ type: 'tool-call', id, name, input: JSON.stringify(input) }) as const;
const result = (id: string, text: string, more = {}) =>
  ({ type: 'tool-result', id, text, isError: false, ...more }) as const;
const stored = (events: ConversationEvent[]) =>
  events.map((event, index) => entrySchema.parse({ at: at(index), ...entryFor(event, ROOT) }));
const calls = (...events: ConversationEvent[]) => readable(stored(events)) as Call[];
const okLines = (count: number) => Array.from({ length: count }, (_, n) => `ok ${n} - handles an error well`);

describe('a transcript as a person reads it', () => {
  it('has each result under its own call, in whatever order they end', () => {
    const ids = ['a', 'b', 'c', 'd'];
    fc.assert(
      fc.property(fc.shuffledSubarray(ids), (ended) => {
        const read = calls(
          ...ids.map((id) => call(id, 'bash', { command: id })),
          ...ended.map((id) => result(id, `of ${id}`)),
        );
        assert.deepEqual(
          read.map(({ subject, output, state }) => [subject, output, state]),
          ids.map((id) => (ended.includes(id) ? [id, `of ${id}`, 'done'] : [id, '', 'unfinished'])),
        );
      }),
      SEEDED,
    );
  });

  it('shows a call once, as it really ran, and an id that is used again as another call', () => {
    const read = calls(
      ...[call('a', 'bash', { command: 'ma' }), call('a', 'bash', { command: 'make' }), result('a', '1')],
      ...[call('a', 'bash', { command: 'ls' }), result('a', '2')],
    );
    assert.deepEqual(
      read.map(({ subject, output }) => `${subject} ${output}`),
      ['make 1', 'ls 2'],
    );
  });

  it("gives a command's exit status, and never takes silence for success", () => {
    const statusOf = (more: object) => {
      const [{ status, state }] = calls(call('a', 'bash', { command: 'x' }), result('a', 'out', more));
      return `${render(status)}, ${state}`;
    };
    assert.deepEqual([{ exitCode: 0 }, { exitCode: 3 }, { isError: true }, {}].map(statusOf), [
      'exit 0, done',
      'exit 3, failed',
      'did not succeed, failed',
      'exit status unknown, done',
    ]);
  });

  it('shows one failure among 400 passes, wherever it is', () => {
    for (const place of [0, 3, 100, 200, 330, 396, 400]) {
      const lines = okLines(400).toSpliced(place, 0, 'not ok - adds the tax');
      const [{ output, glimpse }] = calls(call('a', 'bash', { command: 't' }), result('a', lines.join('\n')));
      for (const text of [output, glimpse]) {
        assert.ok(text.startsWith(lines[0]) && text.endsWith(lines[400]) && text.includes(GAP));
        assert.match(text, /^not ok - adds the tax$/m);
      }
      assert.ok(output.length <= 8000 && glimpse.split('\n').length <= 10);
    }
  });

  it('finds the failure by the marks of common test runners, in colour and among passes that speak of errors', () => {
    const decoys = [
      '# Subtest: ends with an error',
      'test error::parse ... ok',
      'logs the error',
      'retries on failure',
      'throws an exception',
    ];
    const marks = [
      'not ok 7 - tax',
      'FAIL src/tax.test.js',
      '  ✕ adds the tax',
      '  1) adds the tax',
      'test tax ... FAILED',
    ];
    for (const mark of marks) {
      const lines = [...okLines(200), ...decoys, `\x1b[31m${mark}\x1b[0m`, ...okLines(200)];
      const [{ glimpse }] = calls(call('a', 'bash', { command: 't' }), result('a', lines.join('\r\n')));
      assert.ok(glimpse.split('\n').includes(mark), glimpse);
    }
  });

  it('does not say that checks ran and passed where none did', () => {
    const titleFor = (more: object) =>
      render(
        calls(
          call('a', 'tower_check', {}),
          result('a', JSON.stringify({ ok: true, commands: ['t'], ...more })),
        )[0].title,
      );
    assert.match(titleFor({ commands: [], cached: true }), /none are set/);
    assert.match(titleFor({ flaky: ['t'] }), /only on a retry/);
    assert.match(titleFor({ cached: true }), /had passed/);
  });

  it('keeps both ends of any long text, within the limit', () => {
    const text = fc.array(fc.constantFrom('ok', 'error', '\n', 'x'.repeat(90)), { size: 'large' });
    fc.assert(
      fc.property(text, fc.integer({ min: 40, max: 2000 }), (parts, most) => {
        const short = headAndTail(`<${parts.join(' ')}>`, most);
        assert.ok(short.length <= most && short.startsWith('<') && short.endsWith('>'));
      }),
      SEEDED,
    );
  });

  it("tells a worker both ends of a failed check's output, and the failure between them", () => {
    const log = new BoundedLog(join(scratchFolder(), 'checks.log'));
    for (const command of ['lint', 'test']) log.startCommand(command);
    log.write(Buffer.from([...okLines(400), 'not ok - tax', ...okLines(400), '1 of 801'].join('\n')));
    log.close();
    assert.match(log.excerpt(), /^\$ test\nok 0 .*\nnot ok - tax\n.*1 of 801$/s);
  });

  it('shows an edit as a diff: what was changed, or else what was asked for', () => {
    const asked = call('a', 'edit', { file_path: `${ROOT}/a.txt`, old_string: 'two', new_string: '2' });
    const changes = [{ path: `${ROOT}/a.txt`, before: 'one\ntwo', after: 'one\n2' }];
    const edit = { path: 'a.txt', added: 1, removed: 1 };
    assert.deepEqual(calls(asked)[0].edits, [{ ...edit, diff: '-two\n+2' }]);
    assert.deepEqual(calls(asked, result('a', '', { changes }))[0].edits, [
      { ...edit, diff: ' one\n-two\n+2' },
    ]);

    const [{ path, edits }] = calls(call('a', 'write', { filePath: 'b', content: okLines(9000).join('\n') }));
    assert.deepEqual([path, edits[0].added], ['b', 9000]);
    assert.ok(edits[0].diff.length <= 24_000 && edits[0].diff.endsWith('+ok 8999 - handles an error well'));
  });

  it('words every call that a worker or reviewer can make of Tower, whatever its arguments', async () => {
    for (const name of new Set([...(await operationsFor('worker')), ...(await operationsFor('reviewer'))])) {
      const keys = fc.constantFrom('message', 'paths', 'taskDone', 'findings', 'status', 'report', 'to');
      fc.assert(
        fc.property(fc.dictionary(keys, fc.jsonValue({ maxDepth: 2 })), (input) => {
          const [{ tool, title, output }] = calls(
            call('a', `tower_${name}`, input),
            result('a', '{"ok":true}'),
          );
          assert.deepEqual([tool, output], ['tower', '']);
          assert.doesNotMatch(render(title), /^Call /, name);
        }),
        { ...SEEDED, numRuns: 20 },
      );
    }
  });

  it('does not say that a refused call was done, and gives the reason', () => {
    const refusal = JSON.stringify({ ok: false, blockers: [{ detail: `${okLines(900).join('\n')}\nFAIL` }] });
    const read = calls(
      ...[call('a', 'tower_commit', { message: 'Add tax\n\nWhy' }), result('a', '{"ok":true,"files":["a"]}')],
      ...[call('b', 'tower_mission', { taskDone: [1, 'Test'] }), result('b', '{"ok":true}')],
      ...[call('c', 'tower_check', {}), result('c', refusal)],
      ...[call('d', 'tower_complete', {}), result('d', '[tower:invalid-argument] No.', { isError: true })],
    );
    assert.deepEqual(
      read.map(({ title, state, output }) => [render(title), state, output.split('\n').at(-1)]),
      [
        ['Committed “Add tax”', 'done', 'a'],
        ['Marked task 1, “Test” as done', 'done', ''],
        ['Run the checks', 'failed', 'FAIL'],
        ['Complete the mission', 'failed', 'No.'],
      ],
    );
  });

  it('makes the paths in the worktree relative, and no others', () => {
    const tidy = relativeTo([ROOT, 'C:\\my (trees)\\M1']);
    assert.equal(
      tidy(`cd ${ROOT} && cat ${ROOT}/a ${ROOT}0/a ${ROOT}.old /x${ROOT}/a file://${ROOT}/b:3 in ${ROOT}.`),
      `cd . && cat a ${ROOT}0/a ${ROOT}.old /x${ROOT}/a b:3 in ${ROOT}.`,
    );
    assert.equal(tidy(`rm -r ${ROOT}/* ${ROOT}//etc c:\\my (trees)\\M1\\a`), 'rm -r ./* .//etc a');
    assert.equal(calls(call('a', 'bash', { command: 'rm -r build', cwd: '/home' }))[0].input, 'cwd: /home');
    assert.equal(tidy('C:\\my (trees)\\M1\\src\\a C:/my (trees)/M1/b \u001b[31mred'), 'src\\a b red');
  });

  it('keeps the id of an item when the start is left out and the end grows', () => {
    const entries = stored([call('a', 'bash', {}), result('a', ''), call('b', 'bash', {}), result('b', '')]);
    assert.equal(readable(entries.slice(0, 3))[1].id, readable(entries.slice(2))[0].id);
  });

  it('shows a message once, where it was sent, and as waiting until it is read', () => {
    const message = (id: string, second: number, read: boolean): Message => {
      return { id, at: at(second), read, from: 'tower', to: 'w', subject: id, body: id, wake: 'asked' };
    };
    const entries: TranscriptEntry[] = [
      { at: at(1), kind: 'text', text: 'Done.' },
      { at: at(3), kind: 'prompt', text: 'Message from tower: N1\n\n```\nN1\n```' },
      { at: at(4), kind: 'text', text: 'On it.' },
    ];
    const mail = { messages: [message('N1', 2, true), message('N2', 5, false)], waiting: phrase('Soon') };
    assert.deepEqual(
      readable(entries, { mail }).map((item) => [
        'text' in item && item.text,
        'waiting' in item && item.waiting,
      ]),
      [
        ['Done.', false],
        ['N1', undefined],
        ['On it.', false],
        ['N2', mail.waiting],
      ],
    );
  });

  it('reads the entries of earlier releases, which have no ids and were cut off', () => {
    const old: Omit<TranscriptEntry, 'at'>[] = [
      { kind: 'tool-result', text: 'of a call that is not there' },
      { kind: 'prompt', text: `# Mission M1\n\nWorktree: ${ROOT}\n` },
      { kind: 'tool-call', tool: 'bash', text: '{"command":"sleep 99"}' },
      { kind: 'text', text: 'Again.' },
      { kind: 'tool-call', tool: 'tower_check', text: '{}' },
      { kind: 'tool-call', tool: 'Bash', text: '{}' },
      { kind: 'tool-call', tool: 'Bash', text: '{"command":"make"}' },
      { kind: 'tool-call', tool: 'write', text: `{"file_path":"${ROOT}/a","content":"one\\ntw\\…` },
      { kind: 'tool-result', text: 'bad\n[exit code: 2]' },
      { kind: 'tool-result', text: 'Created' },
      { kind: 'tool-result', text: '{"ok":true,"tr…' },
    ];
    const items = readable(old.map((entry) => ({ ...entry, at: at(0) })));
    assert.equal(new Set(items.map(({ id }) => id)).size, items.length);
    assert.deepEqual(
      items
        .filter((item) => item.kind === 'call')
        .map((item) => [
          render(item.title),
          item.subject ?? item.path,
          item.state,
          item.edits[0]?.diff ?? item.output,
        ]),
      [
        ['Result of an earlier call', undefined, 'done', 'of a call that is not there'],
        ['Command', 'sleep 99', 'unfinished', ''],
        ['Ran the checks, and they passed', undefined, 'done', ''],
        ['Command', 'make', 'failed', 'bad'],
        ['Edit file', 'a', 'done', '+one\n+tw…'],
      ],
    );
  });
});
