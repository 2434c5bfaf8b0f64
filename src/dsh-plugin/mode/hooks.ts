import { setTimeout as sleep } from 'node:timers/promises';
import type { Agent, Assembly, Context } from '../dsh';
import { reviseAssembly } from '../releases';
import { service } from '../services';
import { harmlessly, harmlesslyAsync } from './faults';
import type { ModeTools } from './mode-tools';
import prompt from './prompt.md';
import type { TowerMode } from './tower-mode';

const SECTION = 'tower:mode';

/** The longest that a slow disk or a stuck host may hold up a conversation that is not in the mode. */
const PATIENCE_MS = 2000;

/** Hooks Tower mode into every conversation of this DSH. No fault in here reaches one. */
export function hookIntoConversations(context: Context, mode: TowerMode, tools: ModeTools): void {
  const isOn = (agent?: Agent): boolean => agent !== undefined && mode.modeAndSettingsOf(agent).mode === 'on';
  const promptFor = (agent?: Agent): string => (harmlessly(() => isOn(agent)) ? prompt : '');

  async function refresh(agent: Agent): Promise<void> {
    const refreshed = harmlesslyAsync(() => tools.refresh(agent));
    await Promise.race([refreshed, sleep(PATIENCE_MS, undefined, { ref: false })]);
    if (harmlessly(() => isOn(agent))) await refreshed;
  }

  /** DSH collected the tools and sections before the refresh, so this brings them up to date. */
  const revise = (assembly: Assembly, agent: Agent): Assembly =>
    reviseAssembly(assembly, {
      keeps: (name) => !tools.has(name) && !tools.refusal(agent, name),
      added: tools.givenTo(agent),
      texts: { [SECTION]: promptFor(agent) },
    });

  context.effect(() => () => {
    mode.dispose();
    harmlessly(() => tools.dispose());
  });
  service(context, 'tools').guard(({ agent, name }) => agent && harmlessly(() => tools.refusal(agent, name)));
  service(context, 'systemPrompt').section({
    name: SECTION,
    order: 50,
    text: (target) => promptFor(target.agent),
  });

  // Before each request to the model, so that a restarted host or a changed setting counts at once.
  context.on('system-prompt/assemble', async (_draft, { agent }, next) => {
    if (!agent) return next();
    await refresh(agent);
    const assembly = await next();
    return harmlessly(() => revise(assembly, agent)) ?? assembly;
  });

  for (const agent of service(context, 'agents').list()) void refresh(agent);
  context.on('agent/created', ({ agent }) => refresh(agent));
  context.on('agent/disposed', ({ agent }) => {
    harmlessly(() => {
      tools.forget(agent);
      mode.release(agent.id);
    });
  });
  context.on('session/event', (session, event) => {
    harmlessly(() => {
      const waker = mode.wakerOf(session.header.id);
      if (event.type === 'turn/start') waker?.turnStarted();
      if (event.type === 'turn/end') waker?.turnEnded(event.data.reason.kind);
    });
  });
}
