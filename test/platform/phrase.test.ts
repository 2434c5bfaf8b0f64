import assert from 'node:assert/strict';
import fc from 'fast-check';
import { CodedError } from '../../src/platform/errors';
import { firstFew, firstLine, phrase, render } from '../../src/platform/phrase';
import { step } from '../../src/platform/remedy';

describe('a phrase', () => {
  const outsideText = fc.string({ unit: fc.constantFrom('{0}', '{1}', '$&', '$1', 'a', 'Open', ' ', '日') });

  it('keeps outside text as it is, in any language', () => {
    const shout = (template: string) => template.toUpperCase();
    const property = fc.property(outsideText, outsideText, (first, second) => {
      const text = phrase('Open {0}, then {1}', first, phrase('close {0}', second));
      assert.equal(render(text), `Open ${first}, then close ${second}`);
      assert.equal(render(JSON.parse(JSON.stringify(text)), shout), `OPEN ${first}, THEN CLOSE ${second}`);
    });
    fc.assert(property, { seed: 1 });
  });

  it('names the first few of a list, and counts the rest', () => {
    assert.equal(render(firstFew(['a', 'b'], 2)), 'a, b');
    assert.equal(render(firstFew(['a', 'b', 'c', 'd'], 2)), 'a, b and 2 more');
  });

  it("leaves a command's output out of its first line", () => {
    assert.equal(render(firstLine(phrase('{0} failed.\n{1}', 'npm test', 'one\ntwo'))), 'npm test failed.');
  });
});

describe('an error', () => {
  it("keeps its code, its actions and its cause's need when it is worded for another reader", () => {
    const cause = new CodedError('spawn-unavailable', 'No key.', { needs: 'api-key' });
    const steps = [step('Start it again.', 'spawn', { missionId: 'M1' })];
    const error = new CodedError('spawn-unavailable', 'It did not start.', { steps, cause }).reworded({
      separator: '\n',
      instruct: (sentence, { operation }) => `${sentence} [${operation}]`,
    });
    assert.equal(error.needs, 'api-key');
    assert.deepEqual(error.toJSON(), {
      code: 'spawn-unavailable',
      message: 'It did not start.\nStart it again. [spawn]',
      remedy: 'Start it again. [spawn]',
      actions: [{ operation: 'spawn', arguments: { missionId: 'M1' } }],
    });
  });
});
