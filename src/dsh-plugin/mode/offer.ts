import { fileURLToPath } from 'node:url';
import type { Context } from '../dsh';
import { lackOf, type Needs, service } from '../services';
import { COMMAND_HEAD, towerCommand } from './command';
import { addCopy, type Copy, isTowerModeOffered } from './copies';
import { harmlessly, harmlesslyAsync } from './faults';
import { hookIntoConversations } from './hooks';
import { ModeStore } from './mode-store';
import { ModeTools } from './mode-tools';
import { reloadPlugin } from './reload';
import { TowerMode } from './tower-mode';

const NEEDS: Needs = {
  agents: ['get', 'list'],
  commands: ['register'],
  sessionPersistence: ['list'],
  systemPrompt: ['section'],
  tools: ['register', 'guard'],
};

export interface Whereabouts {
  dshHome: string;
  pluginUrl: string;
  packaged?: boolean;
}

/** Gives the user's own DSH `/tower`, or says what this DSH lacks for it. */
export function offerTowerMode(context: Context, whereabouts: Whereabouts): void {
  const { dshHome, packaged, pluginUrl } = whereabouts;
  // If DSH itself fails to start, it says so.
  const loaded = Promise.resolve(context.get('loader')?.await()).then(
    () => true,
    () => false,
  );
  const reload = (): Promise<string> => reloadPlugin(context, running, pluginUrl, { packaged });
  const running = context.inject(Object.keys(NEEDS), (ready) => {
    if (lackOf(ready, NEEDS)) return;
    const copy: Copy = {
      isServing: false,
      towerScript: packaged ? fileURLToPath(new URL('cli.js', pluginUrl)) : undefined,
      offer() {
        if (isTowerModeOffered()) return;
        harmlessly(() => {
          start(ready, dshHome, reload);
          copy.isServing = true;
        });
      },
    };
    ready.effect(() => addCopy(copy));
    // Connect DSH's copy goes first, because the extension keeps that one up to date.
    if (packaged) void loaded.then(() => copy.offer());
    else copy.offer();
  });
  void harmlesslyAsync(async () => {
    const text = (await loaded) && lackOf(context, NEEDS);
    if (!text) return;
    console.error(`Tower mode is not available. ${text}`);
    context
      .get('commands')
      ?.register({ ...COMMAND_HEAD, handler: () => Promise.resolve({ kind: 'error', text }) });
  });
}

function start(context: Context, dshHome: string, reload: () => Promise<string>): void {
  const mode = new TowerMode(context, new ModeStore(dshHome));
  const tools = new ModeTools(mode, reload);
  // First, so that nothing is hooked where another plugin has /tower already.
  service(context, 'commands').register(towerCommand(context, mode, tools, reload));
  hookIntoConversations(context, mode, tools);
}
