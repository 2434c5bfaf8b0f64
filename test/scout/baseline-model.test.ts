import assert from 'node:assert/strict';
import fc from 'fast-check';
import { Baseline, FEWEST_PROBES, MOST_FITTED, READ_CHARS } from '../../src/scout/baseline/baseline';
import { Fit } from '../../src/scout/baseline/fit';
import { evenly, upperBound } from '../../src/scout/baseline/statistics';
import type { Detector } from '../../src/scout/detector';
import { STYLES, written } from './baseline-styles';

const { PLAIN, CLOSE, LISTED, CHINESE, CHINESE_LISTED } = STYLES;
const SEEDED = { seed: 17, numRuns: 60 };
const OLD = written(PLAIN, 20);
const [FRESH, NEW] = [written(PLAIN, 14, 2), written(LISTED, 14, 3)];

function judge(detector: Detector, ...chunks: string[]) {
  const reading = detector.read();
  for (const chunk of chunks) reading.push(chunk, 0);
  return { ...reading.finish(), ...reading.findings };
}

const keptOf = (detector: Detector, texts: string[]) =>
  texts.filter((text) => judge(detector, text).verdict === 'rollout').length;
const assertClose = (actual: number, expected: number) =>
  assert.ok(Math.abs(actual - expected) < 1e-4, `${actual} is not ${expected}`);

/** Pieces of both styles, with the characters that a cut can damage. */
const anyText = fc
  .array(
    fc.constantFrom(
      OLD[0].slice(0, 90),
      NEW[0].slice(0, 70),
      '\r\n',
      '\r',
      '\n',
      ' ',
      '🔥',
      '绳子',
      'é',
      '1',
    ),
    {
      maxLength: 80,
      size: 'max',
    },
  )
  .map((parts) => parts.join(''));

describe("Scout's baseline", () => {
  const baseline = new Baseline(OLD);
  const strict = baseline.detector('strict');

  describe('a reading', () => {
    it('discards the old style early, and keeps a new one at the full length', () => {
      const old = FRESH.map((text) => judge(strict, text));
      assert.ok(
        old.every(({ verdict, score, hits }) => verdict === 'old' && score < 0.5 && hits.length === 0),
      );
      assert.ok(old.filter(({ read }) => read === 100).length > FRESH.length / 2);
      for (const text of NEW) {
        const { verdict, reason, read, score } = judge(strict, text);
        assert.deepEqual([verdict, reason, read, score > 0.5], ['rollout', 'score', READ_CHARS, true]);
      }
    });

    it('gives a final verdict as soon as it has read enough', () => {
      const reading = strict.read();
      const characters = [...NEW[0]];
      reading.push(characters.slice(0, 99).join(''), 0);
      assert.equal(reading.findings.score, null);
      reading.push(characters.slice(99, READ_CHARS - 1).join(''), 0);
      assert.equal(reading.judgement, undefined);
      reading.push(characters[READ_CHARS - 1], 0);
      assert.equal(reading.judgement.verdict, 'rollout');
      const before = reading.findings;
      reading.push(OLD[0], 0);
      assert.deepEqual([reading.finish().verdict, reading.findings], ['rollout', before]);
    });

    it('finds the same however the text is cut, and whichever newline it has', () => {
      fc.assert(
        fc.property(anyText, fc.integer({ min: 1, max: 9 }), (text, size) => {
          const whole = judge(strict, text);
          assert.deepEqual(judge(strict, ...(text.match(new RegExp(`[^]{1,${size}}`, 'g')) ?? [])), whole);
          assert.deepEqual(judge(strict, text.replace(/\r\n?/g, '\n')), whole);
          assert.equal(whole.score >= 0.5, whole.verdict === 'rollout');
        }),
        SEEDED,
      );
    });

    it('judges a short reasoning when the answer begins, and waits where there is none yet', () => {
      const reading = strict.read();
      reading.answerBegins();
      assert.equal(reading.judgement, undefined);
      reading.push(NEW[0].slice(0, 60), 0);
      reading.answerBegins();
      assert.deepEqual([reading.judgement.verdict, reading.findings.read], ['rollout', 60]);
      assert.equal(
        keptOf(
          strict,
          FRESH.map((text) => text.slice(0, 80)),
        ),
        0,
      );
    });

    it('calls a stream with no reasoning empty', () => {
      assert.deepEqual(judge(strict, ' \n'), {
        verdict: 'unknown',
        reason: 'empty',
        score: null,
        hits: [],
        read: 0,
      });
    });
  });

  describe('evidence', () => {
    it('names whole words that the old probes lack, and marks them', () => {
      const text = `Let me think about the ropes. ${NEW[0]}`.replaceAll('\n', '\r\n');
      const phrases = judge(strict, text).hits.map(({ phrase }) => phrase);
      const marked = strict.highlight(text).filter(({ side }) => side === 'rollout');
      assert.ok(phrases.length >= 3 && phrases.length <= 6);
      assert.ok(
        phrases.every((word) => new RegExp(`\\b${word}\\b`).test(NEW[0])),
        phrases.join(),
      );
      assert.deepEqual(new Set(marked.map((passage) => passage.text)), new Set(phrases));
    });

    it('marks nothing in an old probe, or past what was read', () => {
      assert.deepEqual(strict.highlight(FRESH[0]), [{ text: FRESH[0] }]);
      assert.ok(
        strict
          .highlight(NEW[0] + NEW[0])
          .at(-1)
          .text.endsWith(NEW[0]),
      );
    });

    it('cuts any text into passages that join back to it', () => {
      fc.assert(
        fc.property(fc.oneof(anyText, fc.string({ unit: 'binary' })), (text) => {
          assert.equal(
            strict
              .highlight(text)
              .map((passage) => passage.text)
              .join(''),
            text,
          );
        }),
        SEEDED,
      );
    });
  });

  describe('calibration', () => {
    it('leaves a text out exactly as a new fit without it would', () => {
      for (const [count, catches] of [
        [8, []],
        [8, NEW.slice(0, 2)],
        [3, []],
      ] as [number, string[]][]) {
        const old = OLD.slice(0, count);
        const fit = new Fit(old, catches);
        old.forEach((text, i) => assertClose(fit.zLeftOut(i), new Fit(old.toSpliced(i, 1), catches).z(text)));
      }
    });

    it('counts as false alarms the probes that a baseline of the others would keep', () => {
      // The second is past the threshold in the end, but is discarded before that shows.
      const lateOdd = OLD[0].slice(0, 100) + written(CHINESE, 5).join('');
      for (const [odd, expected] of [
        [NEW[0], 1],
        [lateOdd, 0],
      ] as const) {
        const old = [...OLD.slice(0, 10), odd];
        const whole = new Baseline(old);
        const kept = old.filter((text, i) =>
          keptOf(new Baseline(old.toSpliced(i, 1)).detector('strict'), [text]),
        );
        const { threshold, flagged, of, rate, atMost } = whole.falseAlarms('strict');
        assert.deepEqual([kept.length, flagged, of], [expected, expected, old.length]);
        assert.ok(rate > 0 && rate < atMost && atMost < 1);
        assert.ok(whole.spread.at(-1) > threshold);
      }
    });

    it('bounds a rate as Clopper and Pearson do', () => {
      assertClose(upperBound(0, 30), 1 - 0.05 ** (1 / 30));
      assertClose(upperBound(2, 20), 0.2826);
      assert.equal(upperBound(5, 5), 1);
    });

    it('is not made surer by copies', () => {
      const padded = new Baseline([...OLD, ...Array(40).fill(OLD[0])]).detector('strict');
      assert.deepEqual(judge(padded, FRESH[0]), judge(strict, FRESH[0]));
    });

    it('learns from catches a style that is close to the old one', () => {
      const close = written(CLOSE, 13, 4);
      assert.equal(keptOf(strict, close.slice(3)), 0);
      assert.ok(keptOf(new Baseline(OLD, close.slice(0, 3)).detector('strict'), close.slice(3)) >= 8);
    });
  });

  describe('unusual baselines', () => {
    it('refuses too few probes, and does not count blank ones', () => {
      const few = [...OLD.slice(0, FEWEST_PROBES - 1), ' \n'];
      assert.throws(() => new Baseline(few), { code: 'invalid-argument', message: /at least 5 .* has 4/ });
    });

    for (const distinct of [1, 2, 3, 4, 5]) {
      it(`works with ${distinct} distinct texts, long or short`, () => {
        for (const length of [60, READ_CHARS]) {
          const texts = [...new Set(OLD.map((text) => text.slice(0, length)))].slice(0, distinct);
          const repeated = new Baseline(Array(6).fill(texts).flat());
          for (const sensitivity of ['strict', 'loose'] as const) {
            assert.equal(keptOf(repeated.detector(sensitivity), texts), 0);
            assert.equal(keptOf(repeated.detector(sensitivity), NEW.slice(0, 3)), 3);
            assert.equal(repeated.falseAlarms(sensitivity).flagged, 0);
          }
        }
      });
    }

    it('keeps a new style where the model repeats a few unrelated texts', () => {
      const texts = [
        ...OLD.slice(0, 2),
        ...[CLOSE, CHINESE, CHINESE_LISTED].flatMap((style) => written(style, 1)),
      ];
      const detector = new Baseline(Array(6).fill(texts).flat()).detector('strict');
      assert.deepEqual([keptOf(detector, texts), keptOf(detector, NEW)], [0, NEW.length]);
    });

    it('reads past an opening that a labelled catch shares with an unvarying baseline', () => {
      const catches = NEW.map((text) => OLD[0].slice(0, 110) + text);
      const detector = new Baseline(Array(20).fill(OLD[0]), catches.slice(0, 3)).detector('strict');
      assert.deepEqual([keptOf(detector, [OLD[0]]), keptOf(detector, catches.slice(0, 3))], [0, 3]);
    });

    it('keeps no old probe for its spaces, or for ending early', () => {
      const detector = new Baseline(OLD).detector('strict');
      for (const change of [
        (text) => text.replaceAll(' ', '\u00a0'),
        (text) => text.replaceAll(' ', '  ').replaceAll('\n', ' \n'),
        (text) => text.slice(0, 12),
      ]) {
        assert.equal(keptOf(detector, FRESH.map(change)), 0, String(change));
      }
    });

    it('gives only finite numbers, whatever it is fed', () => {
      const texts = fc.array(fc.oneof(fc.constantFrom('a', 'a ', '.', '绳'), fc.string({ unit: 'binary' })));
      fc.assert(
        fc.property(texts, texts, (old, catches) => {
          const odd = new Baseline([...old, ...Array(FEWEST_PROBES).fill('a')], catches);
          const { z, score } = judge(odd.detector('strict'), 'a b');
          const numbers = [
            z,
            score,
            ...odd.spread,
            ...Object.values(odd.falseAlarms('loose')),
            odd.mixPValue(catches),
          ];
          assert.ok(numbers.every(Number.isFinite));
        }),
        SEEDED,
      );
    });

    it('tells two Chinese styles apart', () => {
      const detector = new Baseline(written(CHINESE, 20)).detector('strict');
      const listed = written(CHINESE_LISTED, 4);
      assert.deepEqual([keptOf(detector, written(CHINESE, 10, 2)), keptOf(detector, listed)], [0, 4]);
      assert.ok(judge(detector, listed[0]).hits.some(({ phrase }) => phrase === '用户' || phrase === '经典'));
    });

    it('keeps a new style that shares its first sentence with the old, even a long one', () => {
      const quote =
        'The user asks: "You have two ropes that each burn for an hour, unevenly. How do you measure forty-five minutes?" ';
      for (const first of ['Let me think about the ropes and how long they burn. ', quote]) {
        const opening = (texts: string[]) => texts.map((text) => first + text);
        const detector = new Baseline(opening(OLD)).detector('strict');
        assert.deepEqual([keptOf(detector, opening(FRESH)), keptOf(detector, opening(NEW))], [0, NEW.length]);
      }
    });

    it('fits a part of a large baseline, and still places every probe', () => {
      const large = new Baseline(written(PLAIN, 2 * MOST_FITTED));
      assert.equal(large.spread.length, 2 * MOST_FITTED);
      assert.deepEqual(
        [FRESH, NEW].map((texts) => keptOf(large.detector('strict'), texts)),
        [0, NEW.length],
      );
      assert.deepEqual(
        [evenly([1, 2, 3, 4, 5, 6], 3), evenly([1, 2], 3)],
        [
          [2, 4, 6],
          [1, 2],
        ],
      );
    });
  });

  describe('the mix test', () => {
    it('finds a switch, and none in the old style, the same each time', () => {
      assert.ok(baseline.mixPValue(NEW) < 0.01);
      assert.ok(baseline.mixPValue(FRESH) > 0.05);
      assert.equal(new Baseline(OLD).mixPValue(FRESH), baseline.mixPValue(FRESH));
    });

    it('finds nothing in an empty sample, or where all texts are the same', () => {
      assert.equal(baseline.mixPValue(['', ' ']), 1);
      assert.equal(new Baseline(Array(20).fill(OLD[0])).mixPValue(Array(10).fill(OLD[0])), 1);
    });
  });
});
