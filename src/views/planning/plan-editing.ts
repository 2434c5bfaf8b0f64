import { rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import * as vscode from 'vscode';
import { stringify } from 'yaml';
import { messageOf } from '../../platform/errors';
import { exists, writeAtomic } from '../../platform/files';
import { unreadable } from '../../platform/input-file';
import { isRecord } from '../../platform/records';
import { parseYaml } from '../../platform/yaml';
import { EDITOR } from '../../tower/model/callers';
import { missionDrafts } from '../../tower/operations/plan';
import type { Tower } from '../../tower/tower';
import { inert } from '../ui/plain-text';
import { editUntilClosed } from './edit-until-closed';
import { type Draft, linkedByKeys, type Proposed } from './proposal';

const { l10n } = vscode;

/**
 * Opens the plan as YAML and goes on when its tab closes, as git does with a commit message. A file that is at
 * `path` already holds edits that a reload cut short. Returns the plan unchanged where the person gives up.
 */
export async function editPlan(path: string, tower: Tower, plan: Proposed[]): Promise<Proposed[]> {
  if (!(await exists(path))) {
    const hint = l10n.t('Edit the plan, save it, and close this tab to go on.');
    const missions = plan.map(({ draft: { title, ...rest }, ticked }) => ({ title, ticked, ...rest }));
    await writeAtomic(path, `# ${hint}\n${stringify(missions, { aliasDuplicateObjects: false })}`);
  }
  let edited: Proposed[] | undefined;
  while (!edited) {
    const text = await editUntilClosed(vscode.Uri.file(path));
    edited = await readPlan(text, tower, plan).catch(async (error: unknown) => {
      const [again, discard] = [l10n.t('Edit Again'), l10n.t('Discard My Edits')];
      const chosen = await vscode.window.showErrorMessage(inert(messageOf(error)), again, discard);
      return chosen === discard ? plan : undefined;
    });
  }
  await rm(dirname(path), { recursive: true, force: true });
  return edited;
}

/** Each mission carries its tick, so that the tick follows it through a new title or a move. */
async function readPlan(text: string, tower: Tower, before: readonly Proposed[]): Promise<Proposed[]> {
  const document = parseYaml(text, (excess) => unreadable('The plan', `${excess}. Simplify it.`));
  const [error] = document.errors;
  if (error) throw error;
  const written: unknown = document.toJS();
  const entries = Array.isArray(written) ? written.map(splitTick) : undefined;
  const missions = entries?.map(({ mission }) => mission) ?? written;
  await tower.call('plan', { missions, dryRun: true }, EDITOR);

  const wasTicked = ({ key, title }: Draft): boolean =>
    before.find(({ draft }) => (key !== undefined && draft.key === key) || draft.title === title)?.ticked ??
    true;
  const drafts = missionDrafts.parse(missions);
  return linkPlan(
    tower,
    drafts.map((draft, at) => ({ draft, ticked: entries?.[at]?.ticked ?? wasTicked(draft) })),
  );
}

function splitTick(entry: unknown): { mission: unknown; ticked?: boolean } {
  if (!isRecord(entry)) return { mission: entry };
  const { ticked, ...mission } = entry;
  if (ticked === undefined || typeof ticked === 'boolean') return { mission, ticked };
  throw new Error(l10n.t('Write "ticked: true" or "ticked: false", not {0}.', JSON.stringify(ticked)));
}

/** See `linkedByKeys`. */
export async function linkPlan(tower: Tower, plan: readonly Proposed[]): Promise<Proposed[]> {
  const missions = plan.map(({ draft }) => draft);
  const preview = await tower.run('plan', { missions, dryRun: true }, EDITOR);
  return linkedByKeys(
    plan,
    preview.missions.map(({ id }) => id),
  );
}
