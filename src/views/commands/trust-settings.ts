import * as vscode from 'vscode';
import { describeSettings } from '../../tower/config/trust';
import type { OpenRepository } from '../repositories/open-repository';
import { confirm, tell } from '../ui/notifications';
import { inert } from '../ui/plain-text';
import type { Documents } from './documents';

const { l10n } = vscode;

/** A dialog would cut a longer text, and a person must be able to read all that they trust. */
const DIALOG = { lines: 14, characters: 800 };

/** Shows the committed settings that wait, and trusts exactly those if the person agrees. */
export async function trustSettings(repository: OpenRepository, documents: Documents): Promise<void> {
  const { settings, digest, trusted } = await repository.run('trust', {});
  if (trusted) {
    const target = { checkout: repository.checkout };
    tell(
      'info',
      l10n.t('No setting on the base waits for your trust. For newer ones on the remote, sync first.'),
      ['sync'],
      target,
    );
    return;
  }
  const text = describeSettings(settings, l10n.t('unknown to this Tower, which would go on without it'));
  const question = l10n.t('Trust these settings from .tower/config.json in {0}?', repository.name);
  const risk = l10n.t(
    'Commands among them run on this machine, with your rights. Tower asks again when one changes.',
  );
  const button = l10n.t('Trust');
  if (text.length <= DIALOG.characters && text.split('\n').length <= DIALOG.lines) {
    if (!(await confirm(question, `${text}\n\n${risk}`, button))) return;
  } else {
    await documents.show(l10n.t('Settings to Trust'), text);
    if ((await vscode.window.showWarningMessage(inert(`${question} ${risk}`), button)) !== button) return;
  }
  await repository.run('trust', { digest });
  tell('info', l10n.t('The committed settings are trusted, and in force.'));
}
