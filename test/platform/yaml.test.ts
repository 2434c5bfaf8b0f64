import assert from 'node:assert/strict';
import fc from 'fast-check';
import { stringify } from 'yaml';
import { nestsTooDeep } from '../../src/platform/limits';
import { parseYaml } from '../../src/platform/yaml';

const parse = (text: string) => parseYaml(text, (excess) => new Error(excess), { merge: true });
const lines = (count: number, line: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => `${line(index)}\n`).join('');

describe('YAML from outside', () => {
  for (const [what, text, limit] of [
    ['nested maps', '{a: '.repeat(500_000), /deeper than the limit of 64/],
    ['lists nested on one line', '- '.repeat(1_000_000), /deeper/],
    ['nested keys', '? '.repeat(1_000_000), /deeper/],
    ['nesting by indentation', lines(2000, (n) => `${' '.repeat(n)}a:`), /deeper/],
    ['an alias inside its own anchor', '&a [*a]', /deeper/],
    ['nesting by aliases', `- &a0 x\n${lines(70, (n) => `- &a${n + 1} [*a${n}]`)}`, /deeper/],
    [
      'merges that multiply',
      `- &a0 {k: ${'v'.repeat(10_000)}}\n${lines(25, (n) => `- &a${n + 1} {<<: [*a${n}, *a${n}]}`)}`,
      /4 MiB once its aliases/,
    ],
    [
      'empty lists that multiply',
      `- &a0 []\n${lines(25, (n) => `- &a${n + 1} [*a${n}, *a${n}]`)}`,
      /5000 anchors/,
    ],
    ['many aliases', `- &a x\n${'- *a\n'.repeat(6000)}`, /5000 anchors and aliases/],
    ['many keys', lines(200_000, (n) => `k${n}: v`), /1000 keys/],
    ['many items', '- a\n'.repeat(20_000), /10000 items/],
    ['many tokens', '\n'.repeat(600_000), /500000 YAML tokens/],
    ['too many bytes', `# ${'é'.repeat(2 ** 21)}`, /4 MiB/],
  ] as const) {
    it(`is refused for ${what}`, () => assert.throws(() => parse(text), limit));
  }

  for (const [what, text] of [
    ['commas', `[${','.repeat(20_000)}]`],
    ['stray brackets', ']'.repeat(1_000_000)],
    ['documents', '---\n'.repeat(500_000)],
    ['bad escapes', `"${'\\q'.repeat(20_000)}"`],
  ]) {
    it(`reports only the first mistakes among many ${what}`, () => {
      const { errors } = parse(text);
      assert.ok(errors.length > 0 && errors.length <= 20, `${errors.length} errors`);
      assert.match(errors[0].message, /at line [12], column/);
    });
  }

  it('may share a part among 500 missions', () => {
    const plan = parse(`- &all {scope: [src]}\n${lines(499, (n) => `- {<<: *all, title: T${n}}`)}`).toJS({
      maxAliasCount: -1,
    });
    assert.deepEqual(plan.at(-1), { scope: ['src'], title: 'T498' });
  });

  it('may nest exactly as deep as JSON', () => {
    const wrappers = fc.array(fc.boolean(), { minLength: 60, maxLength: 68, size: 'max' });
    const property = fc.property(wrappers, fc.constantFrom('block', 'flow'), (areLists, collectionStyle) => {
      const value = areLists.reduce<unknown>((inner, isList) => (isList ? [inner] : { key: inner }), '[[[');
      const text = stringify(value, { collectionStyle });
      if (nestsTooDeep(value)) assert.throws(() => parse(text), /deeper/);
      else assert.deepEqual(parse(text).toJS(), value);
    });
    fc.assert(property, { seed: 1, numRuns: 50 });
  });
});
