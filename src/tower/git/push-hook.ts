import { join } from 'node:path';
import { writeAtomic } from '../../platform/files';
import type { Git } from './git';
import { withHooksFrom } from './settings';

/**
 * Has git run the `pre-push` hook in `hooks` without these variables, while git itself and its credential helpers
 * keep them. Git has no setting for that, so it is given a hook in `scratch` that unsets them and calls the real one.
 */
export async function withPrePushLacking(
  git: Git,
  variables: readonly string[],
  { hooks, scratch }: { hooks: string; scratch: string },
): Promise<Git> {
  if (variables.length === 0) return withHooksFrom(git, hooks);
  const script = '#!/bin/sh\nunset $TOWER_UNSET\n[ -x "$TOWER_HOOK" ] || exit 0\nexec "$TOWER_HOOK" "$@"\n';
  await writeAtomic(join(scratch, 'pre-push'), script, { mode: 0o755 });
  const told = git.withEnvironment({ TOWER_UNSET: variables.join(' '), TOWER_HOOK: join(hooks, 'pre-push') });
  return withHooksFrom(told, scratch);
}
