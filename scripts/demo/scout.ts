import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { BASELINE_PROBES } from '../../src/scout/goals/recording';
import type { Reply, ScriptedModel } from '../scripted-model';
import { todaysStyle, unheardOfStyle } from './styles';

const ANSWER =
  'Light the first rope at both ends and the second at one. When the first has burnt out, light the other end of the second. It burns out at 45 minutes.';

/** Keeps an old-style probe talking for longer than its fade, so that there is something to cancel or rescue. */
const RAMBLING = [
  'Folding a rope in half does not help, because the halves may burn at quite different speeds.',
  'Two flames on one rope meet after thirty minutes, wherever along the rope that happens to be.',
  'The second rope has thirty minutes left by then, and a second flame makes that fifteen.',
  'Thirty and fifteen make forty-five, which is the time that the puzzle asks for.',
];

const OLD_STYLE = [
  ['Let me think about how two uneven ropes can measure three quarters of an hour.', ...RAMBLING],
  [
    'We need 45 minutes from two ropes.',
    'We know each takes an hour.',
    "So we can't go by length.",
    "Let's use both ends.",
    ...RAMBLING,
  ],
  [
    "I'll start from the burn time of a single rope, which is all that is known.",
    'Hmm, let me check that.',
    ...RAMBLING,
  ],
  [
    '题目要求用两根燃烧不均匀的绳子量出四十五分钟。绳子不能按长度来分，所以只能从两端点燃入手。',
    '第一根两端同时点燃，三十分钟烧完。与此同时，第二根只点燃一端，这时它还剩下三十分钟。',
    '再点燃第二根的另一端，剩下的部分十五分钟就会烧完。两段时间加起来正好是四十五分钟。',
  ],
];

const NEW_STYLE = [
  [
    "I'll use the one thing that uneven burning cannot change: a rope lit at both ends lasts half as long.",
    'For the first thirty minutes, one rope burns from both ends while the other burns from one.',
    'I have exactly thirty minutes of rope left at that point, and a second flame halves it to fifteen.',
  ],
  [
    'I need three quarters of an hour, and lengths of rope tell me nothing.',
    'I have a way to halve any remaining time, which is to light the other end.',
    'For the first rope that gives thirty minutes.',
    'I think the second rope supplies the last fifteen in the same way.',
  ],
];

const MIX = [
  OLD_STYLE[0],
  OLD_STYLE[1],
  NEW_STYLE[0],
  OLD_STYLE[2],
  OLD_STYLE[3],
  NEW_STYLE[1],
  OLD_STYLE[0],
];
const FOLLOW_UPS = 100;

/** Once there is a baseline, one probe in this many meets the new model. */
const ROLLOUT_SHARE = 4;

/** How many probes the newest baseline has. Undefined where none was ever begun. */
function recordedIn(folder: string): number | undefined {
  const namesIn = (path: string): string[] => (existsSync(path) ? readdirSync(path) : []);
  const baselines = join(folder, 'rollout-baselines');
  const newest = namesIn(baselines).sort().at(-1);
  return newest === undefined
    ? undefined
    : namesIn(join(baselines, newest, 'probes')).filter((name) => name.endsWith('.txt')).length;
}

/**
 * Answers Scout's probes, whatever their prompt. At first they get a fixed round that the default phrases know.
 * A baseline is recorded from one style alone, and a style that no phrase knows is rolled out as soon as it is done.
 */
export function scriptScout(model: ScriptedModel, folder: string): void {
  let probes = 0;
  const probe = (): Reply => {
    const recorded = recordedIn(folder);
    const number = probes++;
    if (recorded === undefined) {
      return { reasoning: MIX[number % MIX.length].join('\n\n'), text: ANSWER, pace: { chars: 6, ms: 70 } };
    }
    const isRecording = recorded < BASELINE_PROBES;
    const style = !isRecording && number % ROLLOUT_SHARE === 0 ? unheardOfStyle : todaysStyle;
    return { reasoning: style(number), text: ANSWER, pace: { chars: isRecording ? 40 : 12, ms: 70 } };
  };
  const followUp: Reply = {
    reasoning: "I'll say what I am, since a script cannot answer a new question.",
    text: "This is the demo's scripted model. With your own DSH, the model that was caught answers here.",
    pace: { chars: 6, ms: 30 },
  };
  const isProbe = ({ conversation }: { conversation: string }): boolean => conversation.startsWith('scout-');
  model.when(isProbe, probe, ...Array<Reply>(FOLLOW_UPS).fill(followUp));
}

/** One round of the mix, in a folder of the demo's own. */
export function scoutSettings(folder: string): Record<string, unknown> {
  return { 'scout.folder': folder, 'scout.maxProbes': MIX.length };
}
