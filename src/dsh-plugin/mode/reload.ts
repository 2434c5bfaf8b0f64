import { CodedError } from '../../platform/errors';
import { editPatchFile } from '../../agents/dsh/patch-file';
import type { Context } from '../dsh';

/** DSH reloads a plugin when its row names another URL, so this changes the URL's query. */
export async function reloadPlugin(context: Context, dshHome: string, pluginUrl: string): Promise<string> {
  const refuse = (why: string): CodedError =>
    new CodedError('reload-unavailable', `${why} Restart DSH instead.`);
  if (!context.get('hmr')) throw refuse('This DSH does not watch its patch file.');
  const plainUrl = pluginUrl.replace(/\?.*/, '');
  await editPatchFile(dshHome, (text) => {
    const [before, ...rest] = text.split(plainUrl);
    if (rest.length === 0) throw refuse("The plugin is not named in DSH's own patch file.");
    return [before, ...rest.map((after) => after.replace(/^(\?v=\d+)?/, `?v=${Date.now()}`))].join(plainUrl);
  });
  return 'Tower reloads within a few seconds. The mode stays as it is.';
}
