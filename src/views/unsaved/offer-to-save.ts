import { relative } from 'node:path';
import * as vscode from 'vscode';
import { isWithin, resolveLinks } from '../../platform/files';
import { listFirstFew } from '../../platform/phrase';
import type { MissionView } from '../../tower/queries/results';
import { choose } from '../ui/notifications';
import { save, unsavedHere } from './editors';
import { unsavedElsewhere } from './other-windows';

const { l10n } = vscode;

const MOST_NAMED = 10;

/** Git sees only what is on disk, so this comes before whatever reads, hands over or removes these worktrees. */
export async function offerToSave(
  context: vscode.ExtensionContext,
  missions: readonly MissionView[],
): Promise<'saved' | 'unchanged' | 'cancelled'> {
  const here = await inWorktrees(missions, unsavedHere());
  const elsewhere = await inWorktrees(
    missions,
    (await unsavedElsewhere(context)).map((file) => vscode.Uri.file(file)),
  );
  if (here.length + elsewhere.length === 0) return 'unchanged';

  const names = (files: typeof here): string =>
    listFirstFew(
      files.map(({ name }) => name),
      MOST_NAMED,
    );
  const ids = [...new Set([...here, ...elsewhere].map(({ missionId }) => missionId))];
  const detail = [
    here.length > 0 && l10n.t('Unsaved: {0}.', names(here)),
    elsewhere.length > 0 &&
      l10n.t('Unsaved in another window: {0}. Save there, then click Save and Go On.', names(elsewhere)),
    l10n.t('Tower goes by the files as they were last saved.'),
  ];
  const [saveFirst, goOn] = [l10n.t('Save and Go On'), l10n.t('Go On Without Saving')];
  const question = l10n.t('Save your changes in {0} first?', listFirstFew(ids));
  const answer = await choose(question, detail.filter(Boolean).join('\n'), saveFirst, goOn);
  if (answer !== saveFirst) return answer === goOn ? 'unchanged' : 'cancelled';
  for (const { uri } of here) if (!(await save(uri))) return 'cancelled';
  // This window cannot save for another, so it asks for as long as anything is left.
  return (await offerToSave(context, missions)) === 'cancelled' ? 'cancelled' : 'saved';
}

async function inWorktrees(
  missions: readonly MissionView[],
  uris: readonly vscode.Uri[],
): Promise<{ uri: vscode.Uri; missionId: string; name: string }[]> {
  const files = await Promise.all(uris.map(async (uri) => ({ uri, path: await resolveLinks(uri.fsPath) })));
  return missions.flatMap(({ id: missionId, worktree }) =>
    files.flatMap(({ uri, path }) =>
      worktree && isWithin(worktree.path, path)
        ? { uri, missionId, name: relative(worktree.path, path) }
        : [],
    ),
  );
}
