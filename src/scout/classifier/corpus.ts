import type { Label, SampleView } from '../wire';

export interface Sample extends SampleView {
  text: string;
}

const sample = (name: string, label: Label, ...paragraphs: string[]): Sample => ({
  name,
  label,
  text: paragraphs.join('\n\n'),
});

/**
 * Model-written and model-labelled imitations of the two styles. They show what a setting does to each
 * rule, and say nothing of how often Scout is right about a real provider.
 */
export const CORPUS: readonly Sample[] = [
  sample(
    'old: opens with "Let me"',
    'old',
    'Let me work out how long the two ropes take to burn.',
    'Lighting one at both ends gives thirty minutes.',
  ),
  sample(
    'old: "let me" in a later paragraph',
    'old',
    'The user asks for the number of handshakes among nine people.',
    'That is nine choose two, so 36.',
    'Wait, let me count that again by rows: 8 + 7 + 6 + 5 + 4 + 3 + 2 + 1 = 36.',
  ),
  sample(
    'old: "we" throughout',
    'old',
    'We need the smallest number that leaves 1 when divided by 2, 3 and 4.',
    'We know that one less than it is a common multiple.',
    "So we'll take 12 and add one.",
    'We get 13.',
  ),
  sample(
    'old: "let\'s" and "let us"',
    'old',
    'Let’s call the price of the ball x.',
    'Then we have x + (x + 100) = 110, in cents.',
    'Let us subtract 100 from each side.',
    'Now let’s halve it: the ball costs five cents.',
  ),
  sample(
    'old: reasons in Chinese',
    'old',
    '题目要求用三升和五升的水壶量出四升水。先把五升的壶装满，再倒入三升的壶，剩下两升。',
    '把这两升倒进空的小壶，再装满大壶并补满小壶，大壶里正好剩四升。',
  ),
  sample(
    'old: a long list of bare steps',
    'old',
    ...['Goat across.', 'Row back.', 'Wolf across.', 'Goat back.', 'Cabbage across.', 'Row back.'],
    ...['Goat across.', 'Seven crossings.', 'Nothing gets eaten.', 'Done.'],
  ),
  sample('old: ends with no evidence', 'old', 'A simple sum. 17 times 3 is 51, so the answer is 51.'),
  sample(
    'old: starts new, turns old',
    'old',
    "I'll compare the two fractions by cross-multiplying.",
    'Hmm, let me redo that, since 7 times 8 is 56 and not 54.',
  ),
  sample(
    'rollout: opens with "I\'ll"',
    'rollout',
    "I'll weigh three coins against three and keep three aside, which leaves one group of three either way.",
    'A second weighing of one against one then finds the light coin.',
  ),
  sample(
    'rollout: signature, then a curly "I’ll"',
    'rollout',
    '<signature>c2FtcGxl</signature>',
    'I’ll treat the snail’s last day apart, because it does not slide back once it is out.',
  ),
  sample(
    'rollout: first person throughout',
    'rollout',
    'I need the chance that two dice sum to seven.',
    'I have 36 equally likely pairs.',
    'For each first die exactly one second die works.',
    'I think one in six is right.',
  ),
  sample(
    'rollout: even paragraphs',
    'rollout',
    'I am looking for the angle between the hands at a quarter past three, which is not quite zero degrees.',
    'For the minute hand the position is simple, since fifteen minutes put it at exactly ninety degrees.',
    "I've also got the hour hand, which moves half a degree a minute and so stands at 97.5 degrees by then.",
    'I will answer seven and a half degrees, and mention why the tempting answer of zero is a mistake.',
  ),
  sample(
    'rollout: one stray "we"',
    'rollout',
    "The lily pad doubles daily, and I'm told the pond is full on day 48.",
    'I need the day on which it is half full.',
    'We can run the doubling backwards.',
    'I think that gives day 47.',
    'I also checked it on a pond that fills in three days.',
    'For any length the answer is the day before.',
  ),
  sample(
    'rollout: "let me" past the opening',
    'rollout',
    "I'll open the box marked as mixed, since one fruit from it will let me relabel all three.",
    'Whatever comes out names that box, and the other two follow because every label is wrong.',
  ),
];
