import * as vscode from 'vscode';
import { whyNoSandbox } from '../../platform/sandbox-trouble';
import { hasCommands, mayOfferSandbox } from '../../tower/config/sandbox-offer';
import type { OpenRepository } from '../repositories/open-repository';
import { confirm } from '../ui/notifications';
import { inert } from '../ui/plain-text';
import { translated } from '../ui/remedies';
import type { Workbench } from '../workbench/workbench';

const { l10n } = vscode;

/** What there is to ask before commands run. False where the person backs out. */
export async function settleSandbox(workbench: Workbench, repository: OpenRepository): Promise<boolean> {
  await offerSandboxOnce(workbench, repository);
  return (await askToRunUnconfined(repository)) ?? true;
}

/** Offers the sandbox for commands that were configured without it. It does not wait for the answer. */
async function offerSandboxOnce({ context, log }: Workbench, repository: OpenRepository): Promise<void> {
  const memo = sandboxMemo(repository);
  if (
    context.globalState.get(memo) ||
    !(await mayOfferSandbox((await repository.run('config', {})).settings))
  ) {
    return;
  }
  await context.globalState.update(memo, true);
  const question = l10n.t(
    'Checks and set-up in {0} run with all your rights. From now on, run them in the sandbox, where they cannot write outside their worktree?',
    repository.name,
  );
  Promise.resolve(vscode.window.showInformationMessage(inert(question), l10n.t('Use the Sandbox')))
    .then((chosen) =>
      chosen ? repository.run('config', { key: 'sandbox.commands', value: 'auto' }) : undefined,
    )
    .catch((error: unknown) => log(`sandbox.commands was not set: ${String(error)}`));
}

/** The key under which it is remembered that the sandbox was offered. */
export function sandboxMemo({ checkout }: OpenRepository): string {
  return `offeredSandbox ${checkout}`;
}

/** Asks what `sandbox.commands: auto` asks where the sandbox cannot start. Undefined where nothing needs asking. */
export async function askToRunUnconfined(repository: OpenRepository): Promise<boolean | undefined> {
  const config = await repository.tower.config();
  const isOpen = config['sandbox.commands'] === 'auto' && !config['sandbox.runUnconfined'];
  const trouble = isOpen && hasCommands(config) && (await whyNoSandbox(process.env));
  if (!trouble) return undefined;
  const isAllowed = await confirm(
    l10n.t('Run checks and set-up without the sandbox?'),
    `${translated(trouble)}\n\n${l10n.t("Without it, a mission's code runs with all your rights.")}`,
    l10n.t('Run Without the Sandbox'),
  );
  if (isAllowed) await repository.run('config', { key: 'sandbox.runUnconfined', value: true });
  return isAllowed;
}
