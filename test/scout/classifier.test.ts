import assert from 'node:assert/strict';
import { truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { Try } from '../../src/scout/attempt/try';
import { Classifier, classifyText, DEFAULT_CRITERIA } from '../../src/scout/classifier/classifier';
import { CORPUS } from '../../src/scout/classifier/corpus';
import { EnvelopeFilter } from '../../src/scout/classifier/envelope';
import { classifyFiles, readReasoning } from '../../src/scout/classifier/files';
import { Phrases } from '../../src/scout/classifier/phrases';
import { DEFAULT_PROFILE, parseProfile } from '../../src/scout/classifier/profile';
import { DEFAULT_THRESHOLDS } from '../../src/scout/classifier/rules';
import { selfCheck } from '../../src/scout/classifier/self-check';
import { scratchFolder } from '../support/scratch';

const criteria = (thresholds = {}) => ({
  ...DEFAULT_CRITERIA,
  thresholds: { ...DEFAULT_THRESHOLDS, ...thresholds },
});
const long = (opening: string, length = 90) => `${opening} `.padEnd(length, 'x');
const outcome = ({ verdict, reason }) => `${verdict}/${reason}`;

function read(chunks: string[]) {
  const classifier = new Classifier();
  const envelope = new EnvelopeFilter();
  const pieces = chunks.map((chunk) => envelope.push(chunk));
  for (const piece of pieces) classifier.push(piece);
  const streaming = classifier.evidence;
  classifier.finish(envelope.finish());
  return { body: pieces.join(''), streaming, final: classifier.evidence, hits: classifier.findings.hits };
}

describe('the classifier', () => {
  const texts: [string, string, string, number, number, number][] = [
    // what, text, outcome, score, positive, negative
    ['decisive old in any case', 'So LET ME see', 'old/decisive', 0, 0, 1],
    ['decisive new in any case', "i'll see", 'rollout/decisive', 1, 0, 0],
    ['a curly apostrophe', 'I’ll see', 'rollout/decisive', 1, 1, 0],
    ['decisive old over decisive new', "I'll see\nlet me see", 'old/decisive', 0, 1, 1],
    ["I'll after the very start", "So I'll see", 'old/ended', 2 / 3, 1, 0],
    ["I'll in the second paragraph", "So\nI'll see", 'old/ended', 2 / 3, 1, 0],
    ['one vote, and positive wins', 'We know I think I am', 'old/ended', 2 / 3, 1, 0],
    ['positive phrases in exact case', 'i think\nfor now\nAnd For now', 'old/ended', 0.5, 0, 0],
    ['whole words', 'Forty went\noutlet meter\nI amend\nweé', 'old/ended', 0.5, 0, 0],
    ["we in we'll", "we'll see", 'old/ended', 1 / 3, 0, 1],
    ['a phrase that ends the opening', `${'x'.repeat(41)} let me see`, 'old/decisive', 0, 0, 1],
    ['a phrase one past the opening', `${'x'.repeat(42)} let me see`, 'old/ended', 0.5, 0, 0],
    ['a word that the opening cuts', `${'x'.repeat(45)} went`, 'old/ended', 0.5, 0, 0],
    ['an emoji as one character', `${'😀'.repeat(42)}let me`, 'old/decisive', 0, 0, 1],
    ['indentation', `${' '.repeat(60)}let me`, 'old/decisive', 0, 0, 1],
    ['a low score', 'we a\nwe b\nwe c\nwe d', 'old/score', 1 / 6, 0, 4],
    ['a high score', 'I am\nI am\nI am\nI am', 'rollout/score', 5 / 6, 4, 0],
    ['too few votes', 'I am\nI am\nI am', 'old/ended', 4 / 5, 3, 0],
    ['a window without a positive', 'step\n'.repeat(10), 'old/window', 0.5, 0, 0],
    ['one short of the window', 'step\n'.repeat(9), 'old/ended', 0.5, 0, 0],
    ['even paragraphs', `${long('A', 80)}\n`.repeat(3), 'old/ended', 2 / 3, 0, 0],
    ['paragraphs just too short', `${long('A', 79)}  \n`.repeat(3), 'old/ended', 0.5, 0, 0],
    ['uneven paragraphs', [80, 80, 900].map((n) => long('A', n)).join('\n'), 'old/ended', 0.5, 0, 0],
    ['Chinese, before all else', `I'll${'想'.repeat(21)}`, 'old/chinese', 1, 1, 0],
    ['too little to call Chinese', '想'.repeat(23), 'old/ended', 0.5, 0, 0],
    ['a signature', "<signature>let me</signature>\r\n\r\nI'll see", 'rollout/decisive', 1, 1, 0],
    ['a signature that does not lead', 'So <signature>let me</signature>', 'old/decisive', 0, 0, 1],
    ['only a signature', '<signature>abc</signature>\n', 'unknown/empty', 0.5, 0, 0],
    ['a signature that never closes', '<signature>let me', 'unknown/empty', 0.5, 0, 0],
    ['the start of a tag', '<sig', 'old/ended', 0.5, 0, 0],
    ['nothing', ' \n\t', 'unknown/empty', 0.5, 0, 0],
  ];
  for (const [what, text, ...expected] of texts) {
    it(`judges ${what}`, () => {
      const result = classifyText(text);
      assert.deepEqual([outcome(result), result.score, result.positive, result.negative], expected);
    });
  }

  it('judges an opening only once it can no longer change', () => {
    const classifier = new Classifier();
    classifier.push('Let me');
    assert.equal(classifier.judgement, undefined);
    classifier.push('tal cool.\n');
    assert.equal(classifier.judgement, undefined);
    classifier.push(long('Let me', 49));
    assert.equal(outcome(classifier.judgement), 'old/decisive');
  });

  it('lets a discard rule overturn rollout, and nothing overturn old', () => {
    const classifier = new Classifier();
    classifier.push('I am\n'.repeat(4));
    classifier.push('we\n'.repeat(4));
    assert.equal(outcome(classifier.judgement), 'rollout/score');
    classifier.push('we\n'.repeat(6));
    assert.equal(outcome(classifier.judgement), 'old/score');
    classifier.push('I am\n'.repeat(100));
    assert.equal(outcome(classifier.finish()), 'old/score');
  });

  function timed(thresholds, chunks: [number, string][]) {
    const probe = new Try(new Classifier(criteria(thresholds), 0));
    for (const [at, chunk] of chunks) probe.push(chunk, at);
    return probe.reading.judgement?.reason;
  }

  it('keeps even paragraphs with a stall of 1.4 s after 80 characters', () => {
    const text = [long('I am'), long('I have'), long('So'), ''].join('\n');
    const cut = (at: number, gap: number) =>
      timed({}, [
        [0, text.slice(0, at)],
        [gap, text.slice(at)],
      ]);
    assert.deepEqual([cut(80, 1400), cut(80, 1399), cut(79, 1400)], ['shape', undefined, undefined]);
  });

  it('times the first reasoning, not the signature', () => {
    const firstAt = (at: number) =>
      timed({ discardBelowTtft: true }, [
        [1, '<signature>a</signature>\n'],
        [at, 'So'],
      ]);
    assert.deepEqual([firstAt(1999), firstAt(2000)], ['ttft_fast', undefined]);
  });

  it('measures speed after 8 chunks and 0.4 s', () => {
    const stream = (count: number, gap: number, discardAboveTps = true) =>
      timed(
        { discardAboveTps, maxTps: 10 },
        Array.from({ length: count }, (_, index) => [index * gap, 'a']),
      );
    assert.equal(stream(8, 60), 'tps');
    for (const slow of [stream(7, 70), stream(8, 50), stream(8, 200), stream(8, 60, false)]) {
      assert.equal(slow, undefined);
    }
  });

  it('gives the evidence of the whole text under any chunking', () => {
    const piece = fc.constantFrom(
      ...["I'll", 'I’m', 'let me', 'We', 'For', 'went', ' ', ' ', '\n', '\r\n', '\t', '😀', '𠀀', '想一想'],
      ...['x'.repeat(20), 'y'.repeat(85), '<signature>', '</signature>', '<sig'],
    );
    const lead = fc.constantFrom('', '<signature>we\n</signature>\n', ' <signature>');
    const sizes = fc.array(fc.integer({ min: 1, max: 30 }), { minLength: 1 });
    fc.assert(
      fc.property(lead, fc.array(piece, { maxLength: 60, size: 'max' }), sizes, (start, pieces, cuts) => {
        const text = start + pieces.join('');
        const chunks = [];
        for (let at = 0; at < text.length; at += chunks.at(-1).length) {
          chunks.push(text.slice(at, at + cuts[chunks.length % cuts.length]));
        }
        assert.deepEqual(read(chunks), read([text]));
      }),
      { seed: 4, numRuns: 1000 },
    );
  });

  it('highlights what it counted, and loses no text', () => {
    const text = `  I’ll see, we know\n${'x'.repeat(50)} let me\nLet me <b>go</b>`;
    const passages = DEFAULT_CRITERIA.phrases.highlight(text);
    assert.equal(passages.map((passage) => passage.text).join(''), text);
    assert.deepEqual(
      passages.filter(({ side }) => side).map((passage) => `${passage.side} ${passage.text}`),
      ['rollout I’ll', 'old we', 'old Let me'],
    );
    assert.deepEqual(read([text]).hits, [
      { phrase: "I'll", side: 'rollout', count: 1 },
      { phrase: 'we', side: 'old', count: 1 },
      { phrase: 'let me', side: 'old', count: 1 },
    ]);
  });

  it('takes phrases literally, in any script', () => {
    const profile = { ...DEFAULT_PROFILE, decisiveOld: ['让我', '(a+)*'] };
    const phrases = new Phrases(parseProfile(JSON.stringify(profile), 'profile'));
    const reasons = ['好让我想', 'so (a+)* then', 'aaa'].map(
      (text) => classifyText(text, { ...DEFAULT_CRITERIA, phrases }).reason,
    );
    assert.deepEqual(reasons, ['decisive', 'decisive', 'ended']);
  });

  it('says in plain words what is wrong with a profile', () => {
    const flaws: [unknown, string][] = [
      [[], 'it must be an object in { }'],
      [{ version: 2 }, '"version" must be 1'],
      [{ positive: undefined }, '"positive" must be a list of phrases in [ ], which may be empty'],
      [{ positive: 'I am' }, '"positive" must be a list'],
      [{ positve: [] }, 'there is no list "positve"'],
      [{ negative: ['we', 7] }, 'entry 2 of "negative" must be a phrase in quotes, of 1 to 48 characters'],
      [{ negative: [' '] }, 'entry 1 of "negative" must be a phrase in quotes'],
      [{ negative: [{ phrase: 'we', case: 'upper' }] }, '"case" must be "any" or "exact"'],
      [{ negative: [{ phrase: 'we', were: 'start' }] }, 'entry 1 of "negative" has the field "were"'],
      [{ negative: Array(5000).fill('we') }, '"negative" has more than'],
    ];
    for (const [change, words] of flaws) {
      const text = JSON.stringify(
        Array.isArray(change) ? change : Object.assign({}, DEFAULT_PROFILE, change),
      );
      assert.throws(
        () => parseProfile(text, 'mine.json'),
        ({ message }) => message.includes(words),
        words,
      );
    }
  });

  it('agrees with its corpus at the default settings', () => {
    const { total, agreed, rolloutKept, rolloutTotal } = selfCheck(DEFAULT_CRITERIA);
    assert.ok(CORPUS.length >= 13);
    assert.deepEqual([total, agreed, rolloutKept], [CORPUS.length, CORPUS.length, rolloutTotal]);
  });
});

describe('saved reasoning', () => {
  const file = join(scratchFolder(), 'reasoning.txt');
  const text = "I'll see.\nFor now, we wait.\n";

  for (const [how, bytes] of Object.entries({
    'with a BOM and CRLF': `\ufeff${text.replaceAll('\n', '\r\n')}`,
    'as UTF-16': Buffer.from(`\ufeff${text}`, 'utf16le'),
    'cut off inside a character': Buffer.from(`${text.trimEnd()}…`).subarray(0, -1),
    'from a terminal, in colour': `\x1b[2m${text}\x1b[0m`,
  })) {
    it(`reads the same when saved ${how}`, async () => {
      writeFileSync(file, bytes);
      const counts = { score: 1, positive: 2, negative: 0, paragraphs: 2 };
      assert.deepEqual(await classifyFiles([file]), [
        { file, verdict: 'rollout', reason: 'decisive', ...counts },
      ]);
    });
  }

  it('is what its think tags hold, for a baseline', async () => {
    for (const saved of ['<think>\nHmm.\n</think>\nThe answer.', ' <think>Hmm.', 'Hmm.\n']) {
      writeFileSync(file, saved);
      assert.equal(await readReasoning(file), 'Hmm.');
    }
  });

  it('is refused, with the cause, where it is missing, in a code page, binary or too large', async () => {
    await assert.rejects(classifyFiles([`${file}.gone`]), /does not exist/);
    await assert.rejects(classifyFiles([scratchFolder()]), /is a folder/);
    writeFileSync(file, Buffer.from('I\x92ll see.', 'latin1'));
    await assert.rejects(classifyFiles([file]), /is not UTF-8 text/);
    truncateSync(file, 16 * 2 ** 20);
    await assert.rejects(classifyFiles([file]), /is not UTF-8 text/);
    truncateSync(file, 16 * 2 ** 20 + 1);
    await assert.rejects(classifyFiles([file]), { code: 'invalid-argument', message: /16 MiB/ });
  });
});
