import { locateForge } from './address';
import { Connection } from './connection';
import type { Forge, ForgeRequest } from './forge';
import { Gitea } from './gitea';
import { GitHub } from './github';
import type { EditorToken } from './open';
import { findToken } from './tokens';

export async function connect(request: ForgeRequest, editorToken?: EditorToken): Promise<Forge> {
  const address = locateForge(request);
  const token = await findToken(address, request, editorToken);
  const connection = new Connection(address, token, request.signal);
  return address.kind === 'github' ? new GitHub(connection) : new Gitea(connection);
}
