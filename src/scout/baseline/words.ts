import type { Hit, Passage } from '../wire';
import { featuresOf, withPlainSpaces } from './features';
import type { Fit } from './fit';
import { openingOf, READ_CHARS, writtenOpening } from './opening';
import { sum } from './statistics';

const MOST_WORDS = 6;
/** A feature that more of the old probes have is no evidence. */
const RARE_SHARE = 0.1;

const SEGMENTER = new Intl.Segmenter('en', { granularity: 'word' });

/** The words of a text's opening. The last is left out where the limit may have cut it. */
function wordsOf(text: string): Intl.SegmentData[] {
  const opening = writtenOpening(text);
  const segments = [...SEGMENTER.segment(opening)];
  if (openingOf(opening).length === READ_CHARS) segments.pop();
  return segments.filter(({ isWordLike }) => isWordLike);
}

/** The words that add the most weight in features that the old probes hardly have. */
export function unusualWords(text: string, fit: Fit, old: readonly string[]): Hit[] {
  const opening = withPlainSpaces(openingOf(text).join(''));
  const features = featuresOf(opening);
  const words = new Map<string, { weight: number; count: number }>();
  for (const { segment, index } of wordsOf(opening)) {
    const own = features.filter(({ end }) => end > index && end <= index + segment.length);
    const rare = own.filter(({ key }) => fit.oldShareWith(key) <= RARE_SHARE);
    // A familiar word has a few rare features too, from its neighbour.
    const added = rare.length > own.length / 2 ? sum(rare.map(({ weight }) => weight ** 2)) : 0;
    const { weight = 0, count = 0 } = words.get(segment) ?? {};
    words.set(segment, { weight: Math.max(weight, added), count: count + 1 });
  }
  const weighty = [...words].filter(([, { weight }]) => weight > 0);
  // A word that most old probes use is unusual only for its place, which tells a person little.
  const known = old.map((probe) => new Set(wordsOf(probe).map(({ segment }) => segment)));
  const unfamiliar = weighty.filter(
    ([word]) => known.filter((set) => set.has(word)).length <= old.length / 2,
  );
  return (unfamiliar.length > 0 ? unfamiliar : weighty)
    .sort(([, a], [, b]) => b.weight - a.weight)
    .slice(0, MOST_WORDS)
    .map(([phrase, { count }]) => ({ phrase, side: 'rollout', count }));
}

/** Cuts a text into passages that join back to it, with the hits of its opening marked. */
export function markWords(text: string, hits: readonly Hit[]): Passage[] {
  const passages: Passage[] = [];
  let done = 0;
  for (const { segment, index } of wordsOf(text)) {
    if (!hits.some(({ phrase }) => phrase === segment)) continue;
    passages.push({ text: text.slice(done, index) }, { text: segment, side: 'rollout' });
    done = index + segment.length;
  }
  return [...passages, { text: text.slice(done) }].filter((passage) => passage.text !== '');
}
