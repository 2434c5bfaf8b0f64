/** An extension host sets these for itself. They would turn any Electron app that a child process starts into Node. */
export function withoutEditorVariables(env: NodeJS.ProcessEnv, except?: RegExp): NodeJS.ProcessEnv {
  return Object.fromEntries(
    Object.entries(env).filter(([name]) => !/^(ELECTRON|VSCODE)_/.test(name) || except?.test(name)),
  );
}

/** Where Tower looks for a forge's token, in order. */
export const FORGE_TOKEN_VARIABLES = {
  github: ['GH_TOKEN', 'GITHUB_TOKEN'],
  enterprise: ['GH_ENTERPRISE_TOKEN', 'GITHUB_ENTERPRISE_TOKEN'],
  gitea: ['GITEA_TOKEN', 'FORGEJO_TOKEN'],
} as const;

const FORGE_TOKENS: readonly string[] = Object.values(FORGE_TOKEN_VARIABLES).flat();

/** For every agent, and every command that runs an agent's code. With a token it could merge its own work. */
export function withoutForgeTokens(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !isForgeToken(name)));
}

export function isForgeToken(name: string): boolean {
  // Windows ignores the case of a name.
  return FORGE_TOKENS.includes(name.toUpperCase());
}

/** The variables that hold a forge's token. */
export function forgeTokensIn(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([name, value]) => value && isForgeToken(name)));
}
