import * as z from 'zod';
import { toDotPath } from 'zod/v4/core';
import { messageOf } from '../../platform/errors';
import { parseWholeNumber } from '../../platform/numbers';
import { assertNoAgentsShell } from '../calls/identity';
import { operation } from '../calls/operation';
import { success } from '../calls/output';
import { line, text } from '../calls/parameters';
import { NOTHING_COMMITTED, SHARED_FILE } from '../config/committed';
import { readLocalLayers } from '../config/layers';
import { localCopyNotes, type Note, overruledNotes } from '../config/overruling';
import { configKeyFor } from '../config/parse';
import { CONFIG_KEYS, type ConfigKey, configSchema } from '../config/schema';
import {
  configFile,
  type Setting,
  settingsOf,
  SOURCES,
  writeSettings,
  writeSharedSettings,
} from '../config/settings';
import { unknownKey } from '../config/trust';
import { PEOPLE } from '../model/callers';
import { invalidArguments } from '../model/errors';
import { nearest } from '../model/spelling';
import { notesResult } from '../queries/notes';
import { stringField, stringsField } from '../queries/results';
import { committedOnBase } from '../runtime/configuration';
import { type Context, waiterOf } from '../runtime/context';

const MOST_UNKNOWN_SHOWN = 10;

export const config = operation({
  description: "List the settings, get one, or set or unset one in the repository's config.json.",
  // The settings hold the gates and the commands that Tower runs, so no agent may change them.
  roles: PEOPLE,
  writes: true,
  // Setting a key is a way to correct its wrong value.
  survivesBadConfig: true,
  input: {
    key: line.optional().describe('A key, such as merge.strategy; default all'),
    value: z
      .unknown()
      .optional()
      .describe('Its new value. If the setting is not a string, a string is parsed as JSON'),
    unset: z.boolean().optional().describe('Remove the key from the file'),
    shared: z.boolean().optional().describe('Change it in .tower/config.json, which you then commit'),
  },
  output: success({
    settings: z
      .array(
        z.object({
          key: stringField('Its name'),
          value: z.unknown().describe('The value in force'),
          source: z.enum(SOURCES).describe('Where that comes from'),
          untrusted: z.unknown().optional().describe('The committed value, while it waits for trust'),
          overruled: z
            .unknown()
            .optional()
            .describe("The committed value, if this clone's config.json overrides it"),
        }),
      )
      .describe('Every setting, or the one named'),
    file: stringField("The repository's config.json, or with `shared` the file to commit"),
    warnings: stringsField('Why a committed value has no effect').optional(),
    notes: notesResult,
  }),
  async run(context, { key: name, value: given, unset, shared }) {
    const { repository } = context;
    const file = configFile(repository.stateDir);
    const key = name === undefined ? undefined : keyNamed(name);
    if (given === undefined && !unset) {
      if (shared) throw invalidArguments(['shared: goes only with a value, or with unset']);
      return { ok: true, ...(await inForce(context, key)), file };
    }
    if (key === undefined) throw invalidArguments([`key: is required with ${unset ? 'unset' : 'a value'}`]);
    if (unset && given !== undefined) throw invalidArguments(['unset: does not go with a value']);
    const value = unset ? undefined : checkedValue(key, given);
    // This clone's file overrules the committed gates, and needs no trust.
    assertNoAgentsShell(context);
    if (!shared) {
      await writeSettings(repository.stateDir, { [key]: value }, waiterOf(context));
      if (unset) return { ok: true, ...(await inForce(context, key)), file };
      // The value is written, also if another layer is broken.
      const notes = await inForce(context, key).then(
        (found) => found.notes,
        () => undefined,
      );
      return {
        ok: true,
        settings: [{ key, value, source: 'repository' as const }],
        file,
        ...(notes && { notes }),
      };
    }
    const { settings } = await inForce(context, key);
    const written = await writeSharedSettings(repository, { [key]: value }, waiterOf(context));
    const warnings = [`It counts once ${SHARED_FILE} is committed on the base.`];
    const hasCopy = !unset && settings[0]?.source === 'repository';
    return { ok: true, settings, file: written, warnings, ...(hasCopy && { notes: localCopyNotes([key]) }) };
  },
});

/** A broken committed file is only a warning here, since this is where a person looks in order to mend it. */
async function inForce(
  context: Context,
  key?: ConfigKey,
): Promise<{ settings: Setting[]; warnings?: string[]; notes?: Note[] }> {
  const { stateDir } = context.repository;
  const local = await readLocalLayers(stateDir);
  const warnings: string[] = [];
  const committed = await committedOnBase(context).catch(
    (error: unknown) => void warnings.push(messageOf(error)),
  );
  const layers = { ...local, committed: committed ?? NOTHING_COMMITTED };
  const unknown = key === undefined ? layers.committed.unknown.slice(0, MOST_UNKNOWN_SHOWN) : [];
  const notes = [
    ...overruledNotes(layers, key),
    ...unknown.map((each) => ({ code: 'config-invalid', ...unknownKey(each) })),
  ];
  return {
    settings: (await settingsOf(stateDir, layers)).filter((each) => key === undefined || each.key === key),
    ...(warnings.length > 0 && { warnings }),
    ...(notes.length > 0 && { notes }),
  };
}

function keyNamed(name: string): ConfigKey {
  const key = configKeyFor(name);
  if (key) return key;
  const known = nearest(name, CONFIG_KEYS);
  throw invalidArguments([`key: unknown key ${name.slice(0, 100)}; the nearest known one is ${known}`]);
}

/** Among arguments, null stands for "not given". So the value null can only come as the text `null`. */
function checkedValue(key: ConfigKey, given: unknown): unknown {
  if (!text.safeParse(JSON.stringify(given)).success) {
    throw invalidArguments(['value: over the limit of 256 KiB']);
  }
  const schema: z.ZodType = configSchema.shape[key];
  const asGiven = schema.safeParse(given);
  const parsed = asGiven.success || typeof given !== 'string' ? asGiven : schema.safeParse(fromJson(given));
  if (parsed.success) return parsed.data;
  throw invalidArguments(
    parsed.error.issues.map((issue) => {
      const wantsList = issue.code === 'invalid_type' && issue.expected === 'array';
      const example = wantsList ? '; give a JSON list, such as ["a", "b"]' : '';
      return `${key}${issue.path.length > 0 ? ` ${toDotPath(issue.path)}` : ''}: ${issue.message}${example}`;
    }),
  );
}

function fromJson(given: string): unknown {
  try {
    return JSON.parse(given);
  } catch {
    return parseWholeNumber(given) ?? given;
  }
}
