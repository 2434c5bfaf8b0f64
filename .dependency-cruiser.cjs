const forbid = (name, from, to) => ({ name, severity: 'error', from, to });

/** From the top down. Each folder may import only itself and those after it. */
const LAYERS = {
  'src/tower': [
    'operations',
    'calls',
    'scheduler',
    'pull-requests',
    'import',
    'crew',
    'transcript',
    'doctor',
    'queries',
    'remote',
    'landing',
    'spares',
    'checks',
    'gates',
    'worktrees',
    'runtime',
    'store',
    'git',
    'rules',
    'config',
    'model',
  ],
  'src/views': [
    'tree',
    'pages',
    'scout',
    'commands',
    'planning',
    'review',
    'agents',
    'workbench',
    'unsaved',
    'missions',
    'repositories',
    'ui',
    'contributions',
  ],
};

function layerRules([root, layers]) {
  const inAny = (folders) => `^${root}/(${folders.join('|')})/`;
  return [
    ...layers.map((layer, index) =>
      forbid(
        `${layer}-imports-only-lower-layers`,
        { path: inAny([layer]) },
        { path: `^${root}/`, pathNot: inAny(layers.slice(index)) },
      ),
    ),
    forbid('every-folder-is-a-listed-layer', {}, { path: `^${root}/[^/]+/`, pathNot: inAny(layers) }),
  ];
}

module.exports = {
  forbidden: [
    forbid('no-cycles', {}, { circular: true }),
    ...Object.entries(LAYERS).flatMap(layerRules),
    forbid('platform-stands-alone', { path: '^src/platform/' }, { path: '^src/(?!platform/)' }),
    forbid(
      'tower-and-scout-know-only-ports',
      { path: '^src/(tower|scout)/' },
      { path: '^src/', pathNot: ['^src/$1/', '^src/platform/', '^src/(agents/runtime|forges/forge)\\.ts$'] },
    ),
    forbid(
      'tower-and-scout-know-no-wire',
      { path: '^src/(tower|scout)/' },
      { path: '^(node:)?https?$|@modelcontextprotocol|@agentclientprotocol|@octokit' },
    ),
    forbid(
      'adapters-know-no-caller',
      { path: '^src/(agents|forges)/' },
      { path: '^src/(tower|scout|cli|views)/' },
    ),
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
