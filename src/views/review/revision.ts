import { l10n, Uri } from 'vscode';
import * as z from 'zod';
import { SCHEME } from './scheme';

const PICTURE = 'picture';

const revisionSchema = z.object({
  checkout: z.string(),
  missionId: z.string(),
  path: z.string(),
  /** A commit or tree. Without one, the file is as it lies in the worktree. */
  commit: z.string().optional(),
  /** Set on both sides of a change that is not committed. */
  uncommitted: z.boolean().optional(),
  /** Set on the older side. One commit can be the right side of a diff and the left side of the next. */
  left: z.boolean().optional(),
  /** It is a description of the file, and not its content. */
  details: z.boolean().optional(),
});

/** One file of a mission at one moment: a side of a diff. */
export type Revision = z.infer<typeof revisionSchema>;

/** The editor shows a rename where the paths of two sides differ. So all else goes in the query. */
export function uriOf({ checkout, missionId, path, commit, uncommitted, left, details }: Revision): Uri {
  const folder = uncommitted ? l10n.t('{0} (uncommitted)', missionId) : missionId;
  const name = details ? l10n.t('{0} (details)', path) : path;
  const query = JSON.stringify({ checkout, missionId, path, commit, uncommitted, left, details });
  return Uri.from({ scheme: SCHEME, path: `/${folder}/${name}`, query });
}

/** The editor's image viewer may not load a URI that has a query, so here a folder's name carries it. */
export function pictureUriOf(revision: Revision): Uri {
  const packed = Buffer.from(uriOf(revision).query).toString('base64url');
  return Uri.from({ scheme: SCHEME, authority: PICTURE, path: `/${packed}/${revision.path}` });
}

export function revisionAt({ scheme, authority, path, query }: Uri): Revision | undefined {
  if (scheme !== SCHEME) return undefined;
  const json = authority === PICTURE ? Buffer.from(path.split('/')[1] ?? '', 'base64url').toString() : query;
  try {
    return revisionSchema.parse(JSON.parse(json));
  } catch {
    // The editor also makes URIs of its own from ours, such as those of the folders above.
    return undefined;
  }
}

/** Whether this shows a file as it lies in a worktree. The files of a commit never change. */
export function isInWorktree(uri: Uri): boolean {
  const revision = revisionAt(uri);
  return revision !== undefined && !revision.commit;
}
