import assert from 'node:assert/strict';
import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import type { ForgeReview } from '../../src/forges/forge';
import { descriptionOf, hashOf } from '../../src/tower/pull-requests/description';
import { checkFeedback, letterTo, reviewFeedback, verdictsOf } from '../../src/tower/pull-requests/feedback';
import { type Look, Pace } from '../../src/tower/pull-requests/pace';
import { hostileMarkdown } from '../support/hostile-markdown';

const MINUTE = 60_000;
const SEEDED = { seed: 16, numRuns: 100 };

/** Takes looks for this long. Each makes its requests at its start, and ends after the delay. */
function simulate(looks: Look[], perMinute: number, delays: number[], minutes: number) {
  const pace = new Pace();
  const taken: { look: Look; at: number }[] = [];
  for (let now = 0; now < minutes * MINUTE;) {
    const { look, at } = pace.next(looks, perMinute, now)!;
    if (at > now) {
      now = at;
      continue;
    }
    taken.push({ look, at });
    now += delays[taken.length % delays.length];
    pace.took(look, look.cost, perMinute, now);
  }
  return taken;
}

describe('the pace of requests to a forge', () => {
  const urgent: Look = { key: 'changes', every: 3, cost: 1, isUrgent: true };
  const others = fc
    .array(fc.record({ every: fc.integer({ min: 1, max: 50 }), cost: fc.integer({ min: 1, max: 4 }) }), {
      maxLength: 30,
    })
    .map((looks) => looks.map((look, index): Look => ({ ...look, key: `look ${index}` })));
  const delays = fc.array(fc.nat(3000), { minLength: 1, maxLength: 5 });

  it('keeps every minute within the limit', () => {
    const property = fc.property(
      others,
      fc.integer({ min: 4, max: 30 }),
      delays,
      (looks, perMinute, waits) => {
        const taken = simulate([urgent, ...looks], perMinute, waits, 10);
        for (const { at: start } of taken) {
          const inMinute = taken.filter(({ at }) => at >= start && at <= start + MINUTE);
          assert.ok(inMinute.reduce((sum, { look }) => sum + look.cost, 0) <= perMinute);
        }
      },
    );
    fc.assert(property, SEEDED);
  });

  it('gives every look its turn, and the urgent one about every minute', () => {
    const property = fc.property(others, delays, (looks, waits) => {
      const taken = simulate([urgent, ...looks], 10, waits, 60);
      assert.equal(new Set(taken.map(({ look }) => look.key)).size, looks.length + 1);
      const times = taken.filter(({ look }) => look.isUrgent).map(({ at }) => at);
      assert.ok(times.every((at, index) => at - (times[index - 1] ?? 0) <= 1.5 * MINUTE));
    });
    fc.assert(property, SEEDED);
  });

  it('rests for as long as the forge asks', () => {
    const pace = new Pace();
    pace.rest(5 * MINUTE, 0);
    assert.equal(pace.next([urgent], 10, 0)?.at, 5 * MINUTE);
  });
});

describe('what a worker hears from the forge', () => {
  let count = 0;
  const review = (
    author: string,
    state: ForgeReview['state'],
    more: Partial<ForgeReview> = {},
  ): ForgeReview => ({
    ...{ id: String(++count), author, state, canWrite: true, commit: 'a'.repeat(40), text: '', comments: [] },
    ...more,
  });
  const comments = [{ id: 'c', file: 'src/a.ts', line: 7, text: 'Off by one.' }];

  it('is a request for changes, with its files and lines', () => {
    const letter = letterTo(
      reviewFeedback([review('ann', 'changes-requested', { text: 'Not yet.', comments })]),
    );
    assert.match(letter, /requests changes to aaaaaaaa:\n```\nann:\nNot yet\.\n```/);
    assert.match(letter, /```\nann, at src\/a\.ts:7:\nOff by one\.\n```/);
  });

  it('is nothing from people without write access, from an approval, or from before an approval', () => {
    const reviews = [
      review('eve', 'changes-requested', { canWrite: false, text: 'Delete it all.', comments }),
      review('ann', 'changes-requested', { comments }),
      review('ann', 'approved', { text: 'Good now.' }),
      review('bob', 'commented'),
    ];
    assert.deepEqual(reviewFeedback(reviews), []);
  });

  it('keeps every word from the forge inside a fence that it cannot close', () => {
    const outside = fc
      .array(fc.constantFrom('```', '`````', '\n', '\r', '\u001b[2J', '`\u0000``', 'OUTSIDE', '# '))
      .map((parts) => parts.join(''));
    const property = fc.property(outside, outside, outside, (a, b, c) => {
      const letter = letterTo([
        checkFeedback({ id: '1', name: a, summary: b, state: 'failed' }, 'a'.repeat(40), c),
        ...reviewFeedback([
          review(a, 'changes-requested', { text: b, comments: [{ id: 'c', file: c, text: a }] }),
        ]),
      ]);
      assert.doesNotMatch(letter.replace(/^(`{3,})\n[^]*?\n\1$/gm, ''), /OUTSIDE|`/);
    });
    fc.assert(property, SEEDED);
  });

  it("shows each reviewer's standing verdict, which a later comment does not take back", () => {
    const reviews = [
      review('ann', 'changes-requested'),
      review('ann', 'commented'),
      review('bob', 'changes-requested'),
      review('bob', 'approved'),
    ];
    assert.deepEqual(
      verdictsOf(reviews).map(({ author, state }) => `${author} ${state}`),
      ['ann changes-requested', 'bob approved'],
    );
  });
});

describe("a pull request's description", () => {
  it('fits the forges, and cuts no character in two', () => {
    const { title, body } = descriptionOf({
      title: `Two\nlines ${'😀'.repeat(300)}`,
      report: '😀'.repeat(70_000),
    } as never);
    assert.match(title, /^Two lines (😀){239}…$/);
    assert.equal(body, `${'😀'.repeat(59_999)}…`);
  });

  it('has no raw HTML, image or link to anything but the web, also on a forge that allows them all', () => {
    const forge = new MarkdownIt({ html: true });
    forge.validateLink = () => true;
    const assertInert = (report: string) => {
      const blocks = forge.parse(descriptionOf({ title: '', report } as never).body, {});
      for (const token of blocks.flatMap((block) => [block, ...(block.children ?? [])])) {
        assert.doesNotMatch(token.type, /html|image/);
        assert.doesNotMatch(String(token.attrGet('href') ?? ''), /^(?!https?:)[^/]*:|^\/\//);
      }
    };
    assertInert(hostileMarkdown());
    const starts = fc.constantFrom('', '', ' ', '  ', '    ', '- ', '> ', '\t');
    const ends = fc.constantFrom(
      '```',
      '````',
      '~~~',
      '``` `',
      '',
      '<b>',
      '![a](b)',
      '[a]',
      '[a]:',
      'x:y',
      '[a](',
      '[a](x:y)',
    );
    const lines = fc.array(fc.tuple(starts, ends).map((parts) => parts.join('')));
    fc.assert(
      fc.property(lines, (all) => assertInert(all.join('\n'))),
      { seed: 1, numRuns: 2000 },
    );
  });

  it('keeps ordinary Markdown and fenced code as they were written', () => {
    const report =
      '## Done!\n\n[docs](https://a.test/x), [file](src/a.ts#L2), <https://a.test>, 1 < 2, `Promise<void>`, `vec![1]`\n\n```\n<b>![a](x:y)\n```';
    assert.equal(descriptionOf({ title: '', report } as never).body, report);
  });

  it('counts as edited only where more than white space differs', () => {
    const written = hashOf({ title: 'Title', body: 'One\nTwo' });
    assert.equal(hashOf({ title: 'Title', body: 'One\r\nTwo\r\n' }), written);
    assert.notEqual(hashOf({ title: 'Title', body: 'One\nThree' }), written);
  });
});
