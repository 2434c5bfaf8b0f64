import { phrase, type Phrase } from '../../platform/phrase';
import { step, type Step } from '../../platform/remedy';
import type { Layers } from './layers';
import type { ConfigKey } from './schema';
import { needsTrust } from './trust-table';

/** Something to know about the settings, which stops nothing. */
export interface Note {
  code: string;
  detail: Phrase;
  remedy: Step[];
}

/** What decides whether work may land. Other keys, such as a model or a folder, are often one person's own. */
const GATES_AND_COMMANDS: readonly ConfigKey[] = [
  'review.requireReview',
  'review.maxRounds',
  'merge.requireApproval',
  'merge.requireCheckout',
  'merge.via',
  'merge.regenerate',
  'merge.allowCaseCollisions',
  'checks.commands',
  'checks.batch',
  'checks.retries',
  'worktrees.setup',
  'worktrees.inputs',
  'worktrees.keep',
  'worktrees.run',
  'worktrees.teardown',
  'sandbox.agents',
  'sandbox.commands',
  'scope.shared',
];

/** Where this clone's own file has other commands than the team's, or a looser gate. */
export function overruledNotes({ committed, repository }: Layers, only?: ConfigKey): Note[] {
  const keys = GATES_AND_COMMANDS.filter((key) => {
    const [mine, teams] = [repository[key], committed.values[key]];
    if (mine === undefined || (only !== undefined && key !== only)) return false;
    return teams === undefined
      ? committed.wrong?.some((each) => each.key === key)
      : needsTrust(key, mine, teams);
  });
  return noteOn(keys, phrase("This clone's own config.json overrules the team's {0}.", keys.join(', ')));
}

/** For keys that were just shared, and that this clone's own file has too. */
export function localCopyNotes(keys: readonly string[]): Note[] {
  const detail = phrase(
    "This clone's own config.json has {0} too, which will overrule the team's until it is unset.",
    keys.join(', '),
  );
  return noteOn(keys, detail);
}

function noteOn(keys: readonly string[], detail: Phrase): Note[] {
  const remedy = keys.map((key) =>
    step(phrase("To follow the team's {0}, remove your own.", key), 'config', { key, unset: true }),
  );
  return keys.length > 0 ? [{ code: 'config-overruled', detail, remedy }] : [];
}
