import type { CommandName } from '../contributions/commands';
import { commandFor } from '../ui/commands';
import type { Target } from '../ui/target';
import type { Row } from './row';

/** Rows that each run a command, so that a remedy is in sight and one click or key away. */
export function commandRows(commands: readonly CommandName[], target: Target): Row[] {
  return commands.map((name) => {
    const onClick = commandFor(name, target);
    return { key: name, label: onClick.title, icon: 'arrow-right', color: 'textLink.foreground', onClick };
  });
}
