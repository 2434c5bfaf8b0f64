import { scratchFolder } from './scratch';

export const TEST_SETTINGS = {
  'workbench.reduceMotion': 'on',
  // Otherwise a page or an editor that takes the focus as it loads would close the palette.
  'workbench.quickOpen.closeOnFocusLost': false,
  'security.workspace.trust.startupPrompt': 'never',
  'files.autoSave': 'off',
  // Otherwise Tower would offer the sandbox on some machines and not on others.
  'tower.sandbox.commands': 'off',
  // The rest would only compete for the cores.
  'editor.cursorBlinking': 'solid',
  'editor.minimap.enabled': false,
  'git.enabled': false,
  'terminal.integrated.gpuAcceleration': 'off',
  'typescript.validate.enable': false,
};

const NEEDED_BY_PROGRAMS = /^(PATH|PATHEXT|SystemRoot|ComSpec|TEMP|TMP|TMPDIR|LANG|NODE_COMPILE_CACHE)$/i;
const NEEDED_BY_TESTS = /^(GIT_|TOWER_|XDG_|(WAYLAND_)?DISPLAY$|XAUTHORITY$)/;

/**
 * Variables to lay over this process's own when starting an editor. Whatever the developer's shell holds,
 * the agents of that editor have no real key and no real home.
 */
export function isolatedEnvironment(): NodeJS.ProcessEnv {
  const dropped = Object.keys(process.env).filter(
    (name) => !NEEDED_BY_PROGRAMS.test(name) && !NEEDED_BY_TESTS.test(name),
  );
  const HOME = scratchFolder('home');
  return {
    ...Object.fromEntries(dropped.map((name) => [name, undefined])),
    HOME,
    USERPROFILE: HOME,
    DSH_HOME: scratchFolder('dsh-home'),
    DSH_TELEMETRY_DISABLED: '1',
    npm_config_offline: 'true',
    npm_config_update_notifier: 'false',
  };
}
