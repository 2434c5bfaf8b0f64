const forbid = (name, from, to) => ({ name, severity: 'error', from, to });

module.exports = {
  forbidden: [
    forbid('no-cycles', {}, { circular: true }),
    forbid('platform-stands-alone', { path: '^src/platform/' }, { path: '^src/(?!platform/)' }),
    forbid(
      'tower-and-scout-know-only-ports',
      { path: '^src/(tower|scout)/' },
      { path: '^src/', pathNot: ['^src/$1/', '^src/platform/', '^src/agents/runtime\\.ts$'] },
    ),
    forbid(
      'tower-and-scout-know-no-wire',
      { path: '^src/(tower|scout)/' },
      { path: '^(node:)?https?$|@modelcontextprotocol|@agentclientprotocol' },
    ),
    forbid('agents-know-no-caller', { path: '^src/agents/' }, { path: '^src/(tower|scout|cli|views)/' }),
    forbid(
      'only-views-know-the-editor',
      { pathNot: '^src/(views/|extension\\.ts$)' },
      { path: '^vscode$|@types/vscode/|^src/views/(?!.*wire\\.ts$)' },
    ),
    forbid('webviews-import-only-wire-types', { path: '^webview/' }, { path: '^src/(?!.*wire\\.ts$)' }),
    forbid(
      'wire-imports-are-types',
      { path: '^webview/' },
      { path: '^src/', dependencyTypesNot: ['type-only'] },
    ),
    forbid('one-git-port', { pathNot: '^src/tower/git/git\\.ts$' }, { path: 'node_modules/simple-git/' }),
    forbid(
      'one-toolkit-module',
      { pathNot: '^webview/shared/toolkit\\.tsx?$' },
      { path: 'webview-ui-toolkit' },
    ),
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'require', 'default'] },
  },
};
