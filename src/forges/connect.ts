import { locateForge } from './address';
import { Connection } from './connection';
import type { Forge, ForgeRequest } from './forge';
import { Gitea } from './gitea';
import { GitHub } from './github';
import { type EditorToken, findToken, pastedToken } from './tokens';

export { locateForge };

export async function connect(request: ForgeRequest, editorToken?: EditorToken): Promise<Forge> {
  const address = locateForge(request);
  const token = await findToken(address, request, editorToken);
  const connection = new Connection(address, token, request.signal);
  return address.kind === 'github' ? new GitHub(connection) : new Gitea(connection);
}

/** Fails unless the forge lets this token read the repository's pull requests. */
export async function tryToken(place: Parameters<typeof locateForge>[0], token: string): Promise<void> {
  const address = locateForge(place);
  const { api, owner, repo, kind } = address;
  const connection = new Connection(address, pastedToken(address, token), new AbortController().signal);
  await connection.send(`${api}/repos/${owner}/${repo}/pulls?${kind === 'github' ? 'per_page' : 'limit'}=1`);
}
