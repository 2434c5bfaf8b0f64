import { printable } from '../../platform/text';

/**
 * Outside text for a notification, a progress message or an input box's prompt, all of which turn
 * `[label](command:…)` into a link. A zero-width space breaks the syntax and leaves the look alone.
 */
export function inert(text: string): string {
  return printable(text).replaceAll('](', ']\u200b(');
}

/** Outside text for a label, where `$(name)` would become an icon and a line break would be drawn as a sign. */
export function oneLine(text: string): string {
  return inert(text).replace(/\s+/g, ' ').trim().replaceAll('$(', '$\u200b(');
}
