import { join } from 'node:path';
import { patchFilePath } from './patch-file';
import { asConfig, readRows, readSections, type Row, type RowConfig } from './rows';
import { namesIn } from './stored';

/** The rows that hold providers, sign-in and the default model. */
const MODEL_ROW = /^(llm-.+|agent-default-model|acp|credentials|deepseek-account)$/;

/** The rows that send something besides the request to the model. */
const UPLOADING_ROWS = [
  'session-log-deepseek',
  'plugin-package-inventory-deepseek',
  'session-telemetry-otel',
];

/** What the user has chosen in DSH. From 0.1.7 each profile keeps its own, and ours would see none of it. */
export interface UserSettings {
  /** Each profile's rows, by its name. */
  profiles: Record<string, Row[]>;
  /** The rows of the home's patch file, which apply to every profile. */
  home: Row[];
  /** The sections of `settings.yaml`, which releases before 0.1.7 keep. Undefined where there is no such file. */
  sections?: Row[];
  /** The ids of the uploading rows that any of these turns off. */
  optOuts: string[];
}

/** `isDshsHome` says that the DSH to be started reads this home, and so reports a broken patch file by itself. */
export async function readUserSettings(userHome: string, isDshsHome: boolean): Promise<UserSettings> {
  const folder = join(userHome, 'profiles');
  const names = (await namesIn(folder)).filter((name) => !name.startsWith('.')).sort();
  const profiles = await Promise.all(
    names.map(async (name) => [name, await readRows(patchFilePath(join(folder, name)))] as const),
  );
  const home = await readRows(patchFilePath(userHome)).catch((error: unknown) => {
    if (isDshsHome) return [];
    throw error;
  });
  const sections = await sectionsAsRows(join(userHome, 'settings.yaml'));
  // A section that DSH could not move into a profile is left only in this file.
  const moved = await sectionsAsRows(join(userHome, 'settings.yaml.imported')).catch(() => undefined);

  const layers = [...profiles.map(([, rows]) => rows), home, sections ?? [], moved ?? []];
  const ofModels = (rows: Row[]): Row[] => rows.filter(({ id }) => MODEL_ROW.test(id));
  return {
    profiles: Object.fromEntries(profiles.map(([name, rows]) => [name, ofModels(rows)])),
    home: ofModels(home),
    sections: sections && ofModels(sections),
    optOuts: UPLOADING_ROWS.filter((id) => layers.some((rows) => optsOut(combined(rows, id)))),
  };
}

/**
 * The user's choices as rows for one of our profiles. Where several places set a row, the first of these wins:
 * the home's patch file, `web`, `desktop`, that profile, any other. Providers from all of them are kept.
 */
export function rowsFor(profile: string, { profiles, home, optOuts }: UserSettings): Row[] {
  const rank = (name: string): number => [profile, 'desktop', 'web'].indexOf(name);
  const ranked = Object.entries(profiles).sort(([a], [b]) => rank(a) - rank(b));
  const layers = [...ranked.map(([, rows]) => rows), home];
  const rows = [...new Set(layers.flat().map(({ id }) => id))].map((id) => {
    const versions = layers.map((layer) => combined(layer, id));
    const row = combined(versions, id);
    const providers = versions.flatMap(({ config }) => Object.entries(asConfig(config?.providers) ?? {}));
    if (providers.length === 0) return row;
    return { ...row, config: { ...row.config, providers: Object.fromEntries(providers) } };
  });
  return [...rows, ...optOuts.map((id) => ({ id, disabled: true }))];
}

/**
 * What a list of rows comes to for one id. It leaves `name` out, since DSH skips a row whose package has
 * been renamed.
 */
export function combined(rows: Row[], id: string): Row {
  const own = rows.filter((row) => row.id === id);
  const config = own.findLast((row) => row.config)?.config;
  const disabled = own.findLast((row) => row.disabled !== undefined)?.disabled;
  return { id, ...(config && { config }), ...(disabled !== undefined && { disabled }) };
}

/** An expression cannot be judged from here, so it counts as an opt-out. */
function optsOut({ disabled, config = {} }: Row): boolean {
  const { enabled = true, mode, __jsExpr }: RowConfig = config;
  return Boolean(disabled) || enabled !== true || mode === 'DISABLED' || __jsExpr !== undefined;
}

async function sectionsAsRows(path: string): Promise<Row[] | undefined> {
  const sections = await readSections(path);
  return sections && Object.entries(sections).map(([id, section]) => ({ id, config: asConfig(section) }));
}
