/** An extension host sets these for itself. They would turn any Electron app that a child process starts into Node. */
export function withoutEditorVariables(env: NodeJS.ProcessEnv, except?: RegExp): NodeJS.ProcessEnv {
  return Object.fromEntries(
    Object.entries(env).filter(([name]) => !/^(ELECTRON|VSCODE)_/.test(name) || except?.test(name)),
  );
}
