import * as z from 'zod';
import { CodedError } from '../../platform/errors';
import { step } from '../../platform/remedy';
import { assertNoAgentsShell } from '../calls/identity';
import { operation } from '../calls/operation';
import { success } from '../calls/output';
import { line } from '../calls/parameters';
import { digestOf, recordTrust } from '../config/trust';
import { PEOPLE } from '../model/callers';
import { invalidArguments } from '../model/errors';
import { stringField } from '../queries/results';
import { loadConfig } from '../runtime/configuration';
import { waiterOf } from '../runtime/context';

export const trust = operation({
  description:
    'List the settings of .tower/config.json that wait for trust, or trust those that were listed.',
  roles: PEOPLE,
  writes: true,
  additive: true,
  // It reads the configuration itself, which may be that of another commit.
  survivesBadConfig: true,
  input: {
    digest: line
      .optional()
      .describe('The digest from an earlier call. Trusts exactly the settings that it listed'),
    commit: line.optional().describe('Read the file at this commit; default the tip of the base'),
  },
  output: success({
    settings: z
      .array(
        z.object({
          key: stringField('Its name'),
          value: z.unknown().describe('The committed value'),
          isUnknown: z
            .boolean()
            .optional()
            .describe('This release does not know the key, and would go on without it'),
        }),
      )
      .describe('Those that wait, or that this call trusted'),
    digest: stringField('Identifies these settings. Pass it back to trust them'),
    trusted: z.boolean().describe('No setting is left waiting for trust'),
  }),
  async run(context, { digest: shown, commit: named }) {
    const commit = named && (await context.history.resolve(`${named}^{commit}`));
    if (named !== undefined && !commit) throw invalidArguments([`commit: ${named} does not exist`]);
    const settings = (await loadConfig(context, commit)).untrusted?.settings ?? [];
    const digest = digestOf(settings);
    if (shown === undefined || settings.length === 0) {
      return { ok: true, settings, digest, trusted: settings.length === 0 };
    }
    assertNoAgentsShell(context);
    if (shown !== digest) {
      throw new CodedError(
        'config-untrusted',
        'The settings that wait are not those that were shown, so nothing was trusted.',
        {
          steps: [step('Read them, and decide whether to trust them.', 'trust', commit ? { commit } : {})],
        },
      );
    }
    await recordTrust(context.repository.stateDir, settings, waiterOf(context));
    return { ok: true, settings, digest, trusted: true };
  },
});
