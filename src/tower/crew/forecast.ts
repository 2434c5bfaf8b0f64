import * as z from 'zod';
import { joinTexts, phrase, type Phrase } from '../../platform/phrase';
import type { Unworded } from '../../platform/remedy';
import type { Config } from '../config/schema';
import type { Mission } from '../model/records';
import { type SpendingView, stringField } from '../queries/results';
import { dollars, presetOf, spendingOf } from '../queries/spending';
import { isUnstarted } from '../rules/lifecycle';
import { landedSiblingOf } from '../store/attempts';
import type { Ledger } from '../store/ledger';
import { type Choice, chooseAgent } from './choice';

const CLOSED_MISSIONS_READ = 20;

export const forecastResult = z
  .object({
    attempts: z.int().describe('The attempts for which an agent has yet to start'),
    tokens: z.int().describe('Their likely tokens together, going by finished missions').optional(),
    cost: z.number().describe('Their likely US dollars, if the same agents have reported cost').optional(),
    summary: stringField('The forecast as a sentence, with any spending limits'),
  })
  .meta({ title: 'Forecast', description: 'What attempts that have not started will cost' });

/** An attempt, and who would work on it. */
type Entrant = Pick<Mission, 'kind'> & Choice;

type Sample = Entrant & { spent: SpendingView };

/** What the attempts among these missions will cost, leaving out those that have started or are done by hand. */
export function forecast(
  ledger: Ledger,
  config: Config,
  missions: readonly Mission[],
): Unworded<z.infer<typeof forecastResult>> | undefined {
  const paid = missions
    .filter((mission) => mission.attempts && isUnstarted(mission) && !landedSiblingOf(ledger, mission))
    .map((mission) => ({ kind: mission.kind, ...chooseAgent(config, 'worker', {}, mission) }))
    .filter(({ runtime }) => runtime !== 'manual');
  if (paid.length === 0) return undefined;
  const samples = finishedLately(ledger);
  const guesses = paid.map((entrant) => guess(entrant, samples));
  const [tokens, cost] = [sum(guesses.map((each) => each.tokens)), sum(guesses.map((each) => each.cost))];
  const attempts = paid.length;
  const sentences = [
    attempts === 1
      ? phrase('An attempt costs as much as a whole mission.')
      : phrase('{0} attempts cost as much as {0} missions.', attempts),
    likelyAmount(tokens, cost),
    limitsOf(config, attempts),
  ];
  return {
    attempts,
    ...(tokens !== undefined && { tokens }),
    ...(cost !== undefined && { cost }),
    summary: joinTexts(sentences, ' '),
  };
}

function finishedLately(ledger: Ledger): Sample[] {
  return ledger
    .page(0, ledger.openMissions.length + CLOSED_MISSIONS_READ)
    .filter(({ status }) => status === 'completed' || status === 'merged')
    .flatMap(({ id, kind }) => {
      const { roster } = ledger.record(id);
      const worker = roster.findLast(({ role }) => role === 'worker');
      return worker?.tokensUsed ? [{ ...worker, kind, spent: spendingOf(roster) }] : [];
    });
}

/** Another agent's or model's tokens are a fair guide. Its prices are not. */
function guess(entrant: Entrant, samples: readonly Sample[]): { tokens?: number; cost?: number } {
  const ofKind = samples.filter(({ kind }) => kind === entrant.kind);
  const alike = ofKind.filter((each) => presetOf(each) === presetOf(entrant) && each.model === entrant.model);
  return {
    tokens: median((alike.length > 0 ? alike : ofKind).map(({ spent }) => spent.tokens)),
    cost: median(alike.flatMap(({ spent }) => (spent.costIsPartial ? [] : (spent.cost ?? [])))),
  };
}

/** Of two middle values, the higher. */
function median(values: readonly number[]): number | undefined {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}

function sum(values: readonly (number | undefined)[]): number | undefined {
  const known = values.filter((value) => value !== undefined);
  return known.length === values.length ? known.reduce((total, value) => total + value, 0) : undefined;
}

function likelyAmount(tokens?: number, cost?: number): Phrase {
  if (tokens === undefined) {
    return phrase('No agent has finished one like it here lately, so there is no figure to go by.');
  }
  const rounded = Number(tokens.toPrecision(2)).toLocaleString('en');
  return cost === undefined
    ? phrase('Going by recent missions here, that is about {0} tokens.', rounded)
    : phrase('Going by recent missions here, that is about {0} tokens and {1}.', rounded, dollars(cost));
}

function limitsOf(config: Config, attempts: number): Phrase {
  const [tokens, cost] = [config['spawn.maxTokens'], config['spawn.maxCost']];
  const limits = [
    ...(tokens === null
      ? []
      : [phrase('spawn.maxTokens allows {0} tokens in all.', (tokens * attempts).toLocaleString('en'))]),
    ...(cost === null
      ? []
      : [phrase('spawn.maxCost allows {0} in all, where agents report cost.', dollars(cost * attempts))]),
  ];
  return limits.length > 0
    ? joinTexts(limits, ' ')
    : phrase('To set a limit for each, use spawn.maxTokens or spawn.maxCost.');
}
