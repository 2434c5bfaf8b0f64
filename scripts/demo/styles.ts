/** Model-written reasoning about the two ropes. Each line is a choice of sentences, so hardly two probes are alike. */
type Style = string[][];

const TODAY: Style = [
  ['Let me think about this puzzle.', 'Let me work through this puzzle.', 'Let me think about the ropes.'],
  [
    'We have two ropes, and each takes an hour to burn.',
    'We have two ropes that each burn for an hour.',
    'There are two ropes, and each burns for one hour.',
  ],
  [
    'They burn unevenly, so we cannot measure by length.',
    'Since they burn unevenly, we cannot go by length.',
    'The burning is uneven, so length tells us nothing.',
  ],
  [
    'If we light a rope at both ends, it burns out in thirty minutes.',
    'A rope that we light at both ends is gone in thirty minutes.',
    'Lighting both ends of a rope gives us thirty minutes.',
  ],
  [
    'So we light the first rope at both ends and the second at one end.',
    'So we start the first rope at both ends, and the second at one.',
  ],
  [
    'When the first is gone, the second has thirty minutes left.',
    'Once the first has burnt out, thirty minutes remain on the second.',
  ],
  [
    'Then we light its other end, which halves that to fifteen.',
    'Now we light the other end, and the rest takes fifteen minutes.',
  ],
  ['Thirty and fifteen make forty-five, which is what the puzzle asks for.'],
  ['Let me check that nothing here depends on the ropes burning evenly. It does not.'],
  ['Two flames always meet after half the time, wherever along the rope that happens to be.'],
];

/** It has none of the default phrases, of either side. */
const UNHEARD_OF: Style = [
  ['Goal: 45 minutes.', 'Target: 45 minutes.'],
  [
    'Resources: rope A, rope B, 60 minutes apiece, nonuniform.',
    'Given: ropes A and B, nonuniform, 60 apiece.',
  ],
  ['Invariant: dual ignition halves whatever duration remains.', 'Lemma: dual ignition halves any duration.'],
  ['Decomposition: 45 = 60/2 + 60/4, hence two successive halvings.'],
  ['Schedule: t=0, ignite A twice, ignite B once.', 'Timeline: t=0, A ignited twice, B ignited once.'],
  ['Checkpoint: t=30, A exhausted, B holds 30. Ignite its far side.'],
  ['Finish: t=45, B exhausted. Constraint satisfied, no ruler required.'],
  ['Sanity pass: uniformity never assumed; flame speed irrelevant; matches needed: four.'],
  ['Alternatives: folding, cutting, marking. All rejected, since position encodes no duration.'],
  ['Verdict: schedule stands. Present it briefly, with both timestamps.'],
];

function write(style: Style, seed: number): string {
  let state = seed + 1;
  const choose = (sentences: string[]): string => {
    state = (state * 48_271 + 11) % 65_521;
    return sentences[state % sentences.length];
  };
  return style.map(choose).join('\n');
}

export const todaysStyle = (seed: number): string => write(TODAY, seed);
export const unheardOfStyle = (seed: number): string => write(UNHEARD_OF, seed);
