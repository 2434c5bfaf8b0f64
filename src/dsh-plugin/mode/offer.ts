import type { Agent, Assembly, Context } from '../dsh';
import { lackOf, type Needs, service } from '../services';
import { COMMAND_HEAD, towerCommand } from './command';
import { ModeStore } from './mode-store';
import { ModeTools } from './mode-tools';
import prompt from './prompt.md';
import { reloadPlugin } from './reload';
import { refusalOfOtherTool, refusalOfOwnTool } from './tool-policy';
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
}

/** Gives the user's own DSH `/tower`, or says what this DSH lacks for it. */
export function offerTowerMode(context: Context, whereabouts: Whereabouts): void {
  context.inject(Object.keys(NEEDS), (ready) => {
    if (!lackOf(ready, NEEDS)) start(ready, whereabouts);
  });
  Promise.resolve(context.get('loader')?.await())
    .then(() => {
      const text = lackOf(context, NEEDS);
      if (!text) return;
      console.error(`Tower mode is not available. ${text}`);
      context
        .get('commands')
        ?.register({ ...COMMAND_HEAD, handler: () => Promise.resolve({ kind: 'error', text }) });
    })
    // DSH reports a failed start by itself.
    .catch(() => undefined);
}

function start(context: Context, { dshHome, pluginUrl }: Whereabouts): void {
  const mode = new TowerMode(context, new ModeStore(dshHome));
  const reload = (): Promise<string> => reloadPlugin(context, dshHome, pluginUrl);
  const tools = new ModeTools(context, mode, reload);
  const refusal = (agent: Agent, name: string): string | undefined =>
    (tools.has(name) ? refusalOfOwnTool : refusalOfOtherTool)(name, mode.standingOf(agent));

  service(context, 'commands').register(towerCommand(mode, reload));
  service(context, 'tools').guard(({ agent, name }) => agent && refusal(agent, name));
  service(context, 'systemPrompt').section({ name: 'tower:mode', order: 50, text: prompt });

  // Before each request to the model, so that a restarted host or a changed setting counts at once.
  context.on('system-prompt/assemble', async (_draft, { agent }, next): Promise<Assembly> => {
    const contact = agent && (await mode.refresh(agent));
    tools.mirror(contact?.tools ?? []);
    const assembly = await next();
    const isOn = agent && mode.standingOf(agent).mode === 'on';
    const permitted = (name: string): boolean => !agent || !refusal(agent, name);
    // A conversation with no Tower in reach is spared the tokens of tools that it cannot use.
    const own = agent && (isOn || !contact?.problem) ? tools.all : [];
    return {
      ...assembly,
      tools: [
        ...assembly.tools.filter(({ name }) => !tools.has(name)),
        ...own.map(({ name, description, inputSchema }) => ({ name, description, parameters: inputSchema })),
      ].filter(({ name }) => permitted(name)),
      sections: assembly.sections.filter(({ name }) =>
        name === 'tower:mode' ? isOn : !name.startsWith('tool:') || permitted(name.slice('tool:'.length)),
      ),
    };
  });

  const greet = (agent: Agent): void => void mode.refresh(agent);
  service(context, 'agents').list().forEach(greet);
  context.on('agent/created', ({ agent }) => greet(agent));
  context.on('agent/disposed', ({ agent }) => mode.release(agent.id));
  context.on('session/event', (session, event) => {
    const waker = mode.wakerOf(session.header.id);
    if (event.type === 'turn/start') waker?.turnStarted();
    if (event.type === 'turn/end') waker?.turnEnded(event.data.reason.kind);
  });
  context.effect(() => () => mode.dispose());
}
