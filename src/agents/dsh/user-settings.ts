import { join } from 'node:path';
import { namesIn } from '../../platform/files';
import { patchFilePath } from './patch-file';
import { asConfig, readRows, readSections, type Row } from './rows';

/** The rows that hold providers, sign-in, the default model and the choice of telemetry. */
const CARRIED_ROW = /^(llm-.+|agent-default-model|acp|credentials|deepseek-account|session-telemetry-otel)$/;

/** The profiles that have DSH's settings pages. The later one wins. */
const EVERYDAY_PROFILES = ['desktop', 'web'];

/** What the user has chosen in DSH. From 0.1.7 each profile keeps its own, and ours would see none of it. */
export interface UserSettings {
  /** Each profile's rows, by its name. */
  profiles: Record<string, Row[]>;
  /** The rows of the home's patch file, which apply to every profile. */
  home: Row[];
  /** The sections of `settings.yaml`, which releases before 0.1.7 keep. Undefined where there is no such file. */
  sections?: Row[];
}

/** A DSH that runs in this home reports a broken patch file in its own words, so `toleratesBrokenPatch` lets it. */
export async function readUserSettings(
  userHome: string,
  toleratesBrokenPatch: boolean,
): Promise<UserSettings> {
  const read = (folder: string, isTolerant: boolean): Promise<Row[]> =>
    readRows(patchFilePath(folder)).then(carried, (error: unknown) => {
      if (isTolerant) return [];
      throw error;
    });
  const folder = join(userHome, 'profiles');
  const names = (await namesIn(folder)).filter((name) => !name.startsWith('.')).sort();
  const profiles = await Promise.all(
    // An experiment that the user left broken must not stop their agents.
    names.map(
      async (name) => [name, await read(join(folder, name), !EVERYDAY_PROFILES.includes(name))] as const,
    ),
  );
  const sections = await readSections(join(userHome, 'settings.yaml'));
  return {
    // A profile with nothing to carry is left out, so that DSH's making one does not count as a change.
    profiles: Object.fromEntries(
      profiles.filter(([name, rows]) => rows.length > 0 || EVERYDAY_PROFILES.includes(name)),
    ),
    home: await read(userHome, toleratesBrokenPatch),
    sections:
      sections && carried(Object.entries(sections).map(([id, value]) => ({ id, config: asConfig(value) }))),
  };
}

/**
 * The user's choices as rows for one of our profiles. Where several places set a row, the first of these wins:
 * the home's patch file, `web`, `desktop`, that profile.
 *
 * Any other profile may be an experiment, with an address to which the user's key must not go. It only adds its
 * named providers, unless it is the one profile that the user has.
 */
export function rowsFor(profile: string, { profiles, home }: UserSettings): Row[] {
  const ranking = [profile, ...EVERYDAY_PROFILES];
  const others = Object.entries(profiles).flatMap(([name, rows]) => (ranking.includes(name) ? [] : [rows]));
  const isAlone = others.length === 1 && !EVERYDAY_PROFILES.some((name) => name in profiles);
  const layers = [
    ...(isAlone ? others : others.map(onlyProviders)),
    ...ranking.map((name) => profiles[name] ?? []),
    home,
  ];
  return idsIn(layers.flat()).map((id) => {
    const versions = layers.map((layer) => combined(layer, id));
    const row = combined(versions, id);
    const providers = versions.flatMap(({ config }) => Object.entries(asConfig(config?.providers) ?? {}));
    if (providers.length === 0) return row;
    return { ...row, config: { ...row.config, providers: Object.fromEntries(providers) } };
  });
}

/** A section of `settings.yaml` holds only what the user changed, so it goes on top of its row's config. */
export function withSections(rows: Row[], sections: Row[], defaults: Row[]): Row[] {
  const merged = sections.map(({ id, config }) => ({
    id,
    config: { ...combined([...defaults, ...rows], id).config, ...config },
  }));
  const all = [...rows, ...merged];
  return idsIn(all).map((id) => combined(all, id));
}

/** What a list of rows comes to for one id. It has no `name`, since DSH skips a row whose package was renamed. */
function combined(rows: Row[], id: string): Row {
  const own = rows.filter((row) => row.id === id);
  const config = own.findLast((row) => row.config)?.config;
  const disabled = own.findLast((row) => row.disabled !== undefined)?.disabled;
  return { id, ...(config && { config }), ...(disabled !== undefined && { disabled }) };
}

function onlyProviders(rows: Row[]): Row[] {
  return rows.flatMap(({ id, config }) =>
    config?.providers ? { id, config: { providers: config.providers } } : [],
  );
}

function carried(rows: Row[]): Row[] {
  return rows.filter(({ id }) => CARRIED_ROW.test(id));
}

function idsIn(rows: Row[]): string[] {
  return [...new Set(rows.map(({ id }) => id))];
}
