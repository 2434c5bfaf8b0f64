import type { Hit } from '../wire';
import type { Phrases } from './phrases';
import { OPENING_CHARS } from './profile';

/** What a text shows, however it was cut into chunks. */
export interface Evidence {
  characters: number;
  /** Those whose opening has been judged. */
  paragraphs: number;
  positive: number;
  negative: number;
  decisiveOld: boolean;
  decisiveNew: boolean;
  even: boolean;
  chineseShare: number;
}

const LONG_PARAGRAPH = 80;
const LONG_PARAGRAPHS_FOR_EVEN = 3;
const EVEN_SPREAD = 0.85;
const LETTERS_FOR_SHARE = 24;

const IDEOGRAPH = /\p{Ideographic}/u;
const LETTER = /[A-Za-z]/;
const SPACE = /\s/;
const HALF_CHARACTER = /[\ud800-\udbff]$/;

/** Reads each character once and keeps only sums, so a chunk costs the same however much came before. */
export class EvidenceReader {
  private readonly counts = { characters: 0, paragraphs: 0, positive: 0, negative: 0 };
  private readonly decisive = { decisiveOld: false, decisiveNew: false };
  private readonly script = { ideographs: 0, letters: 0 };
  private readonly lengths = { count: 0, long: 0, sum: 0, squares: 0 };
  private readonly found = new Map<string, Hit>();
  private line = { head: '', length: 0, trimmedLength: 0 };
  private halfCharacter = '';

  constructor(private readonly phrases: Phrases) {}

  push(chunk: string): void {
    const text = this.halfCharacter + chunk;
    this.halfCharacter = HALF_CHARACTER.test(text.slice(-1)) ? text.slice(-1) : '';
    for (const character of text.slice(0, text.length - this.halfCharacter.length)) this.read(character);
  }

  finish(): void {
    if (this.halfCharacter) this.read(this.halfCharacter);
    this.halfCharacter = '';
    this.endLine();
  }

  get evidence(): Evidence {
    const { ideographs, letters } = this.script;
    const { characters, paragraphs, positive, negative } = this.counts;
    const { decisiveOld, decisiveNew } = this.decisive;
    const chineseShare = ideographs + letters < LETTERS_FOR_SHARE ? 0 : ideographs / (ideographs + letters);
    const even = this.isEven();
    return { characters, paragraphs, positive, negative, decisiveOld, decisiveNew, even, chineseShare };
  }

  get hits(): Hit[] {
    return [...this.found.values()];
  }

  private read(character: string): void {
    this.counts.characters++;
    if (character === '\n' || character === '\r') {
      this.endLine();
      return;
    }
    const { line } = this;
    const isSpace = SPACE.test(character);
    if (isSpace && line.length === 0) return;
    line.length++;
    if (!isSpace) line.trimmedLength = line.length;
    if (LETTER.test(character)) this.script.letters++;
    else if (IDEOGRAPH.test(character)) this.script.ideographs++;
    if (line.length <= OPENING_CHARS + 1) line.head += character;
    if (line.length === OPENING_CHARS + 1) this.judgeOpening();
  }

  private endLine(): void {
    const { length, trimmedLength } = this.line;
    if (length === 0) return;
    if (length <= OPENING_CHARS) this.judgeOpening();
    this.lengths.count++;
    this.lengths.sum += trimmedLength;
    this.lengths.squares += trimmedLength ** 2;
    if (trimmedLength >= LONG_PARAGRAPH) this.lengths.long++;
    this.line = { head: '', length: 0, trimmedLength: 0 };
  }

  private judgeOpening(): void {
    const matches = this.phrases.match(this.line.head, this.counts.paragraphs++ === 0);
    const kinds = new Set(matches.map(({ kind }) => kind));
    if (kinds.has('positive')) this.counts.positive++;
    else if (kinds.has('negative')) this.counts.negative++;
    this.decisive.decisiveOld ||= kinds.has('decisiveOld');
    this.decisive.decisiveNew ||= kinds.has('decisiveNew');

    // A phrase may stand in two classes, and still counts as one hit.
    const distinct = new Map(matches.map((match) => [`${match.side} ${match.phrase}`, match]));
    for (const [key, { phrase, side }] of distinct) {
      this.found.set(key, { phrase, side, count: (this.found.get(key)?.count ?? 0) + 1 });
    }
  }

  private isEven(): boolean {
    const { count, long, sum, squares } = this.lengths;
    if (long < LONG_PARAGRAPHS_FOR_EVEN) return false;
    const mean = sum / count;
    return mean >= LONG_PARAGRAPH && squares / count - mean ** 2 <= (EVEN_SPREAD * mean) ** 2;
  }
}
