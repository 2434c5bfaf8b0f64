import type * as vscode from 'vscode';
import * as z from 'zod';
import type { PageAction } from './wire';

/** The editor hands over a translated title together with its original. */
const title = z.union([z.string(), z.object({ value: z.string() }).transform(({ value }) => value)]);
const command = z.object({ command: z.string(), title, icon: z.string().optional() });
const manifestSchema = z.object({ contributes: z.object({ commands: z.array(command) }) });

/** These commands with the titles and icons that they have in the palette and the tree. */
export function contributed({ extension }: vscode.ExtensionContext, names: readonly string[]): PageAction[] {
  const { commands } = manifestSchema.parse(extension.packageJSON).contributes;
  return names.flatMap((name) => {
    const found = commands.find((each) => each.command === `tower.${name}`);
    return found ? { name, title: found.title, icon: found.icon?.slice('$('.length, -1) } : [];
  });
}
