import type { ModeSettings } from './remote-tower';

export interface ModeAndSettings {
  /** `under` is a subagent of a conversation that is in the mode. */
  mode: 'on' | 'under' | 'off';
  settings: ModeSettings;
}

const REPLACEMENTS: [RegExp, string][] = [
  [/goal|todo/, 'tower_plan and tower_status'],
  [/message/, 'tower_send'],
  [/interrupt/, 'tower_interrupt'],
  [/list/, 'tower_roster'],
  [/agent|team|workflow|ralph/, 'tower_plan and tower_spawn'],
];

/** Why a conversation may not use one of this plugin's tools. Undefined where it may. */
export function refusalOfOwnTool(name: string, { mode, settings }: ModeAndSettings): string | undefined {
  if (name === 'tower_mode') return undefined;
  if (mode === 'under') return `${name} is for the tower's own conversation.`;
  if (name === 'tower_control') {
    return settings['mode.allowAgentControl']
      ? undefined
      : 'Only the user switches Tower mode here, with /tower.';
  }
  if (mode === 'off') return `${name} needs Tower mode, which the user turns on with /tower.`;
  return name === 'tower_reload' && !settings['dev.hotReload']
    ? 'tower_reload needs `dev.hotReload`.'
    : undefined;
}

/** Why a conversation may not use one of DSH's other tools. Undefined where it may. */
export function refusalOfOtherTool(name: string, { mode, settings }: ModeAndSettings): string | undefined {
  if (mode === 'off' || !isDenied(name, settings['mode.denyTools'])) {
    return undefined;
  }
  const instead =
    REPLACEMENTS.find(([kind]) => kind.test(name))?.[1] ?? 'a worker, through tower_plan and tower_spawn,';
  return `${name} is refused in Tower mode. Use ${instead} instead, or ask the user for /tower off.`;
}

export function isDenied(name: string, denyTools: string[]): boolean {
  return denyTools.some((pattern) => matches(pattern, name));
}

function matches(pattern: string, name: string): boolean {
  const literals = pattern.split('*').map((part) => part.replace(/[^\w]/g, '\\$&'));
  return new RegExp(`^${literals.join('.*')}$`).test(name);
}
