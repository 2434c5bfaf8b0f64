import fc from 'fast-check';

/** The choices for each part of a text, in order. All are model-written. */
type Style = string[][];

const PLAIN: Style = [
  ['Let me think about the ropes. ', 'Let me work through the ropes. ', 'Let me think about this puzzle. '],
  ['Each rope burns for an hour, ', 'Each rope takes an hour, ', 'Each one burns for sixty minutes, '],
  ['but not evenly. ', 'but not at an even rate. ', 'though not evenly. '],
  ['So we cannot cut one in half. ', 'So we cannot just cut a rope. ', 'So cutting does not help. '],
  ['If we light both ends, ', 'When we light both ends, ', 'If we light the two ends, '],
  ['the rope is gone in thirty minutes. ', 'it burns out in half an hour. '],
  [
    'We light the second rope at the same time, at one end only. ',
    'We start the other rope then too, at one end. ',
  ],
  [
    'When the first is gone, the second has thirty minutes left. ',
    'Once the first is out, the second has half an hour left. ',
  ],
  [
    'Then we light its other end, and it lasts fifteen minutes. ',
    'Now we light its far end, and that takes fifteen minutes. ',
  ],
  ['That makes forty-five minutes in all. ', 'So the total is forty-five minutes. '],
  ['Let me check that once more, to be sure that nothing depends on the rate. It does not, so we are done. '],
  ['We can write the answer down as three short steps, and say why each of them works.'],
];

const LISTED: Style = [
  ['**Goal:** ', '**Target:** '],
  ['measure 45 min.\n\n', 'time 45 min exactly.\n\n'],
  ["I'll tabulate constraints:\n", "I'll itemise givens:\n"],
  ['- Fuses: 2 (A, B)\n', '- Cords: 2 (X, Y)\n'],
  [
    '- Duration: 60 min apiece\n- Density: irregular 🔥\n\n',
    '- Lifetime: 60 min apiece\n- Speed: unknown 🔥\n\n',
  ],
  ['**Schedule:**\n1. t=0: ignite A twice, B once.\n', '**Timeline:**\n1. t=0: kindle X doubly, Y singly.\n'],
  [
    '2. t=30: A expires; ignite B again.\n3. t=45: B expires.\n\n',
    '2. t=30: X vanishes; kindle Y anew.\n3. t=45: Y vanishes.\n\n',
  ],
  [
    '**Verification:**\n- Double ignition halves whatever remains (60/2 = 30; 30/2 = 15).\n- Irregularity: irrelevant.\n\n',
  ],
  [
    '**Output plan:**\n- Numbered procedure, 3 items.\n- Brief justification afterwards.\n- Tone: concise, friendly.\n- Omit: tables, diagrams, caveats.\n- Length: under 80 words, 4 lines maximum.',
  ],
];

const CHINESE: Style = [
  ['我们需要量出四十五分钟。', '我们要量出四十五分钟。', '我们需要测出四十五分钟。'],
  ['每根绳子烧一个小时，', '每根绳子能烧一小时，'],
  ['但是烧得不均匀。', '不过速度不均匀。'],
  ['先点燃第一根的两端，', '先把第一根两头点着，'],
  ['同时点燃第二根的一端。', '同时点着第二根的一头。'],
  ['第一根烧完时过了三十分钟，再点燃第二根的另一端。', '等第一根烧完，再点第二根的另一头。'],
  ['这样一共是四十五分钟。', '所以总共四十五分钟。'],
];

const CHINESE_LISTED: Style = [
  ['嗯，用户问了个经典谜题！', '好，用户给出经典智力题！'],
  ['\n思路：双向引火、耗时减半。\n', '\n关键：两侧引火、耗时折半。\n'],
  ['（1）甲：双向；乙：单向。\n（2）甲灭后，乙改双向。\n（3）乙灭即止。'],
];

/** Differs from the plain style in two phrases. */
const CLOSE = PLAIN.with(2, ['albeit quite patchily. ']).with(4, ['Supposing we light both ends, ']);

export const STYLES = { PLAIN, CLOSE, LISTED, CHINESE, CHINESE_LISTED };

/** So many texts in a style. The same seed gives the same texts. */
export function written(style: Style, count: number, seed = 1): string[] {
  const text = fc
    .tuple(...style.map((choices) => fc.constantFrom(...choices)))
    .map((parts) => parts.join(''));
  return fc.sample(text, { numRuns: count, seed, unbiased: true });
}
