import { l10n, Uri } from 'vscode';
import * as z from 'zod';
import { SCHEME } from './scheme';

const revisionSchema = z.object({
  checkout: z.string(),
  missionId: z.string(),
  path: z.string(),
  /** A commit or tree. Without one, the file is as it lies in the worktree. */
  commit: z.string().optional(),
  /** Set on both sides of a change that is not committed. */
  uncommitted: z.boolean().optional(),
});

/** One file of a mission at one moment: a side of a diff. */
export type Revision = z.infer<typeof revisionSchema>;

/** The two sides of a diff must have one path, or the editor shows a rename. So all else goes in the query. */
export function uriOf({ checkout, missionId, path, commit, uncommitted }: Revision): Uri {
  const folder = uncommitted ? l10n.t('{0} (uncommitted)', missionId) : missionId;
  const query = JSON.stringify({ checkout, missionId, path, commit, uncommitted });
  return Uri.from({ scheme: SCHEME, path: `/${folder}/${path}`, query });
}

export function revisionAt({ scheme, query }: Uri): Revision | undefined {
  return scheme === SCHEME && query ? revisionSchema.parse(JSON.parse(query)) : undefined;
}

/** Whether this shows a file as it lies in a worktree. The files of a commit never change. */
export function isInWorktree(uri: Uri): boolean {
  const revision = revisionAt(uri);
  return revision !== undefined && !revision.commit;
}
