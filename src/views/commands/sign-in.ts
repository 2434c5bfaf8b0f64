import { l10n, ProgressLocation, window } from 'vscode';
import type { ForgeRequest } from '../../forges/forge';
import { CodedError } from '../../platform/errors';
import { forgeSettings } from '../../tower/config/forge';
import { Git } from '../../tower/git/git';
import { RemoteSettings, remoteUrl } from '../../tower/git/upstream';
import type { OpenRepository } from '../repositories/open-repository';
import { editorToken, signInToGitHub, storeToken, usesEditorAccount } from '../ui/forge-sign-in';
import { tell } from '../ui/notifications';
import { askSecret } from '../ui/questions';
import { EDITOR_VOICE } from '../ui/remedies';
import { repositoryCommand } from '../workbench/perform';
import type { Workbench } from '../workbench/workbench';

type Place = Pick<ForgeRequest, 'remoteUrl' | 'kind' | 'url'>;

export function registerSignIn(workbench: Workbench): void {
  repositoryCommand(workbench, 'signIn', (repository) =>
    signIn(repository).catch((error: unknown) => {
      throw error instanceof CodedError ? error.reworded(EDITOR_VOICE) : error;
    }),
  );
}

async function signIn(repository: OpenRepository): Promise<void> {
  const place = await forgePlace(repository);
  if (!place) return;
  const { locateForge, tryToken } = await import('../../forges/connect');
  const { web, kind } = locateForge(place);
  const token = await (usesEditorAccount(web) ? signInToGitHub() : askForToken(web, kind));
  if (token === undefined) return;
  if (token !== '') {
    const title = l10n.t('Signing in to {0}', web);
    await window.withProgress({ location: ProgressLocation.Window, title }, () => tryToken(place, token));
  }
  if (!usesEditorAccount(web)) await storeToken(web, token);
  tell('info', token ? l10n.t('Signed in to {0}.', web) : l10n.t('The token for {0} is removed.', web));
}

async function askForToken(web: string, kind: Place['kind']): Promise<string | undefined> {
  const [scope, page] =
    kind === 'github' ? ['repo', 'settings/tokens'] : ['write:repository', 'user/settings/applications'];
  const prompt = l10n.t('Paste a token with the scope {0}. Make one at {1}.', scope, `${web}/${page}`);
  const orRemove = (await editorToken({ web })) && {
    placeHolder: l10n.t('Leave it empty to remove the stored token'),
    validateInput: () => undefined,
  };
  return (
    await askSecret(prompt, { title: l10n.t('Sign in to {0}', web), password: true, ...orRemove })
  )?.trim();
}

async function forgePlace({ tower, checkout, overview }: OpenRepository): Promise<Place | undefined> {
  const git = new Git(checkout);
  const [config, remotes] = await Promise.all([tower.config(), RemoteSettings.read(git)]);
  const settings = forgeSettings(config);
  const upstream = remotes.upstreamOf(overview?.base ?? '');
  if (!upstream) {
    tell('info', l10n.t('This repository has no remote to sign in to. Add one with `git remote add`.'));
    return undefined;
  }
  return {
    remoteUrl: await remoteUrl(git, upstream.remote, 'fetch'),
    ...settings,
  };
}
