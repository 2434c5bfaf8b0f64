import type { Context } from '../dsh';

/**
 * Adds a conversation's own variables to its shell commands. DSH's registry accepts only names that start
 * with `DSH_`, so this wraps the method from which the shell tools get them.
 */
export function shareShellVariables(
  context: Context,
  variablesOf: (conversationId: string) => NodeJS.ProcessEnv | undefined,
): void {
  const registry = context.get('shellEnv');
  if (!registry) return;
  const collect = registry.collect.bind(registry);
  registry.collect = (call) => ({ ...(call.agent && variablesOf(call.agent.id)), ...collect(call) });
}
