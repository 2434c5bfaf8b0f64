import assert from 'node:assert/strict';
import { tower } from '../support/cli';
import { TowerFixture } from '../support/tower';

const [PROCESSES, WRITES] = [8, 100];

describe('many writers', () => {
  it('loses none of 100 writes from each of eight processes at once, and repeats no id', async () => {
    const fixture = await TowerFixture.create();
    const titlesOf = (writer: number) => Array.from({ length: WRITES }, (_, write) => `${writer}.${write}`);
    const request = (title: string) => {
      const params = { name: 'tower_finding', arguments: { type: 'idea', title, summary: 'x' } };
      return `${JSON.stringify({ jsonrpc: '2.0', id: title, method: 'tools/call', params })}\n`;
    };
    // With no host, each `tower mcp` writes the state itself.
    const writers = await Promise.all(
      Array.from({ length: PROCESSES }, (_, writer) =>
        tower(fixture.repo.path, ['mcp'], { input: titlesOf(writer).map(request).join('') }),
      ),
    );

    const told = writers.flatMap(({ stdout }) =>
      stdout
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line).result),
    );
    assert.deepEqual(
      told.filter(({ isError }) => isError),
      [],
    );
    const { findings } = await fixture.must('findings', { limit: 1000 });
    const pairs = (list) => list.map(({ id, title }) => `${id} ${title}`).sort();
    assert.deepEqual(pairs(findings), pairs(told.map(({ content }) => JSON.parse(content[0].text).finding)));
    for (const key of ['id', 'title']) {
      assert.equal(new Set(findings.map((each) => each[key])).size, PROCESSES * WRITES);
    }
  });
});
