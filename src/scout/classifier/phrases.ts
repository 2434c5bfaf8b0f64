import type { Label, Passage } from '../wire';
import { OPENING_CHARS, type Phrase, type Profile } from './profile';

const SIDES = { decisiveOld: 'old', decisiveNew: 'rollout', positive: 'rollout', negative: 'old' } as const;
export type PhraseClass = keyof typeof SIDES;

export interface Match {
  phrase: string;
  kind: PhraseClass;
  side: Label;
  start: number;
  end: number;
}

// Chinese and Japanese put no space between words, so their characters never continue one.
const WORD = String.raw`(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{N}\p{M}_]`;
const STARTS_AS_WORD = new RegExp(`^${WORD}`, 'u');
const ENDS_AS_WORD = new RegExp(`${WORD}$`, 'u');
const OPENING = new RegExp(`^.{0,${OPENING_CHARS}}`, 'su');

function patternOf({ phrase, where, case: letterCase }: Phrase): RegExp {
  const body = phrase
    .replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')
    .replace(/['\u2018\u2019]/g, "['‘’]")
    .replace(/\s+/g, '\\s+');
  const before = where !== 'opening' ? '^' : STARTS_AS_WORD.test(phrase) ? `(?<!${WORD})` : '';
  const after = ENDS_AS_WORD.test(phrase) ? `(?!${WORD})` : '';
  return new RegExp(before + body + after, letterCase === 'any' ? 'iu' : 'u');
}

/** A profile, compiled once and shared by the probes of a run. */
export class Phrases {
  private readonly rules: (Phrase & { kind: PhraseClass; pattern: RegExp })[];

  constructor(profile: Profile) {
    this.rules = (Object.keys(SIDES) as PhraseClass[]).flatMap((kind) =>
      profile[kind].map((phrase) => ({ ...phrase, kind, pattern: patternOf(phrase) })),
    );
  }

  /** `head` starts a paragraph and runs one character past its opening, which tells where a word ends. */
  match(head: string, isFirst: boolean): Match[] {
    const limit = OPENING.exec(head)?.[0].length ?? 0;
    return this.rules.flatMap(({ phrase, kind, where, pattern }) => {
      const found = where === 'first' && !isFirst ? null : pattern.exec(head);
      if (!found) return [];
      const end = found.index + found[0].length;
      return end > limit ? [] : [{ phrase, kind, side: SIDES[kind], start: found.index, end }];
    });
  }

  /** Cuts a text into passages, so that those which are evidence can be highlighted. */
  highlight(text: string): Passage[] {
    const passages: Passage[] = [];
    let done = 0;
    let isFirst = true;
    for (const { 0: paragraph, index } of text.matchAll(/\S[^\r\n]*/g)) {
      const head = paragraph.slice(0, 2 * (OPENING_CHARS + 1));
      for (const { start, end, side } of this.match(head, isFirst).sort((a, b) => a.start - b.start)) {
        if (index + start < done) continue;
        passages.push({ text: text.slice(done, index + start) }, { text: head.slice(start, end), side });
        done = index + end;
      }
      isFirst = false;
    }
    return [...passages, { text: text.slice(done) }].filter((passage) => passage.text !== '');
  }
}
