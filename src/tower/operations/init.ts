import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { CodedError } from '../../platform/errors';
import { listFirstFew, phrase } from '../../platform/phrase';
import { step } from '../../platform/remedy';
import { assertNoAgentsShell } from '../calls/identity';
import { operation } from '../calls/operation';
import { success } from '../calls/output';
import { line } from '../calls/parameters';
import { NOTHING_COMMITTED, SHARED_FILE } from '../config/committed';
import { branchRef } from '../git/refs';
import { isPerson, THE_TOWER } from '../model/callers';
import { stringField } from '../queries/results';
import { adoptBase, chooseBase } from '../runtime/base';
import { committedAt, committedOnBase } from '../runtime/configuration';
import { type Context, update } from '../runtime/context';

export const init = operation({
  description:
    'Choose the base branch that missions merge into. Optional: tower_plan does it with the current branch.',
  roles: THE_TOWER,
  writes: true,
  needsNoTrust: true,
  idempotent: true,
  input: {
    base: line.optional().describe('Base branch; default the current one'),
    reanchor: z.boolean().optional().describe('Change the base; every mission must be closed'),
  },
  output: success({
    base: stringField('The base branch'),
    created: z.boolean().describe('This call chose the first base'),
    repoRoot: stringField('The main checkout'),
  }),
  async run(context, { base: named, reanchor }) {
    const known = (await context.store.read()).state.base;
    const base =
      known !== null && named === undefined && !reanchor ? known : await chooseBase(context, named);
    if (base !== known) await assertMayChoose(context, base);
    const created = await update(context, (ledger) => {
      const current = ledger.state.base;
      if (current === base) return false;
      const open = ledger.openMissions.map(({ id }) => id);
      if (open.length > 0) {
        throw new CodedError(
          'invalid-transition',
          `The base is ${ledger.base}, and ${listFirstFew(open)} must be merged or abandoned before it changes.`,
        );
      }
      if (current !== null && !reanchor) {
        throw new CodedError('invalid-argument', `The base is ${current}.`, {
          steps: [step(phrase('If you mean to, change it to {0}.', base), 'init', { base, reanchor: true })],
        });
      }
      adoptBase(ledger, base);
      return current === null;
    });
    return { ok: true, base, created, repoRoot: context.repository.checkout };
  },
});

/** The base decides the committed settings, so only a person may choose one that has other ones. */
async function assertMayChoose(context: Context, base: string): Promise<void> {
  const present = (await committedOnBase(context)) ?? NOTHING_COMMITTED;
  if (isDeepStrictEqual(present, await committedAt(context, branchRef(base)))) return;
  if (isPerson(context.caller)) {
    assertNoAgentsShell(context);
    return;
  }
  const choose = step(phrase('If you mean to, change it to {0}.', base), 'init', { base, reanchor: true });
  throw new CodedError(
    'not-authorized',
    `With ${base} as the base, other settings would come from ${SHARED_FILE}.`,
    {
      steps: [{ ...choose, needsPerson: true }],
    },
  );
}
