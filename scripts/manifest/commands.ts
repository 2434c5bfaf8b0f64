import { COMMANDS } from '../../src/views/contributions/commands';
import type { Contribution } from '../../src/views/contributions/contribution';
import { type MenuEntry, ROW_MENU_GROUPS } from '../../src/views/contributions/menus';

const LISTED = Object.entries(COMMANDS).filter(([, { inManifest }]) => inManifest !== false);

/** Every English text of the table. */
export function commandTitles(): string[] {
  return Object.values(COMMANDS).flatMap(({ title, buttonTitle }) =>
    buttonTitle ? [title, buttonTitle] : title,
  );
}

function asCommand([command, { icon, enablement }]: [string, Contribution]) {
  return {
    command,
    title: `%command.${command}%`,
    category: command.startsWith('scout.') ? 'Scout' : 'Tower',
    ...(icon && { icon: `$(${icon})` }),
    ...(enablement && { enablement }),
  };
}

/** A row names its commands in its `contextValue`, in the words that `views/tree/row.ts` writes. */
function rowEntries() {
  const word = (command: string) => command.replace('.', '-');
  const buttons = LISTED.filter(([, { rowButton }]) => rowButton).map(([command], index) => ({
    command,
    when: `viewItem =~ /\\b${word(command)}-inline/`,
    group: `inline@${index + 1}`,
  }));
  const items = Object.entries(ROW_MENU_GROUPS).flatMap(([section, group]) =>
    LISTED.filter(([, { rowMenu }]) => rowMenu === section).map(([command], index) => ({
      command,
      when: `viewItem =~ /\\b${word(command)}\\b/`,
      group: `${group}@${index + 1}`,
    })),
  );
  return [...buttons, ...items];
}

function menus() {
  const hidden = LISTED.filter(([, { inPalette }]) => inPalette === false);
  const others: Record<string, (Omit<MenuEntry, 'menu'> & { command: string })[]> = {};
  for (const [command, row] of LISTED) {
    for (const { menu, when, group } of row.menus ?? []) (others[menu] ??= []).push({ command, when, group });
  }
  return {
    commandPalette: hidden.map(([command]) => ({ command, when: 'false' })),
    'view/item/context': rowEntries(),
    ...others,
  };
}

/** What follows from the table of commands. `titles` has the keys of `package.nls.json`. */
export function commandContributions() {
  return {
    commands: LISTED.map(asCommand),
    menus: menus(),
    titles: Object.fromEntries(LISTED.map(([command, { title }]) => [`command.${command}`, title])),
  };
}
