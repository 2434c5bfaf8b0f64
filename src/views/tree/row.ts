import * as vscode from 'vscode';
import { headAndTail } from '../../platform/text';
import type { RowButtonCommand, RowMenuCommand } from '../contributions/commands';
import type { OwnCommand } from '../ui/commands';
import { inert } from '../ui/plain-text';
import type { Target } from '../ui/target';

/** A node of any of the trees. A command that is run on it takes it as its target. */
export interface Row extends Target {
  /** Tells it from its siblings, and stays the same from one look to the next. */
  key: string;
  label: string;
  description?: string;
  /** What a screen reader says, where that is not the label and then the description. */
  spoken?: string;
  /** Paragraphs of plain text, never Markdown. */
  tooltip?: (string | false | null | undefined)[];
  icon?: string;
  color?: string;
  /** Gives the row the icon of this file. */
  resource?: vscode.Uri;
  onClick?: OwnCommand;
  /** Commands, by their names after `tower.`, for its menu and for its buttons. */
  menu?: readonly RowMenuCommand[];
  buttons?: readonly RowButtonCommand[];
  children?: Row[];
  isExpanded?: boolean;
}

export const WARNING = 'list.warningForeground';
export const ERROR = 'list.errorForeground';

/**
 * The words for a mission, an agent or a finding. The editor cuts a row off at its end, so the state comes before
 * the title. Both are in the label, since Find in a tree looks only there. A listener hears the name first.
 */
export function stateFirst(words: {
  id?: string;
  state: string;
  title: string;
  more: string;
}): Pick<Row, 'label' | 'description' | 'spoken'> {
  const { id, state, title, more } = words;
  const join = (separator: string, ...parts: (string | undefined)[]): string =>
    parts.filter(Boolean).join(separator);
  return {
    label: join(' ', id, join(' · ', state, title)),
    description: more,
    spoken: join(', ', join(' ', id, title), join(' · ', state, more)),
  };
}

export function treeItem(row: Row, id: string, command?: vscode.Command): vscode.TreeItem {
  const { label, description, icon, color, menu = [], buttons = [] } = row;
  const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
  const paragraphs = (row.tooltip ?? [label, description]).flatMap((text) =>
    text ? [headAndTail(text, 1200)] : [],
  );
  const state = row.children?.length ? (row.isExpanded ? Expanded : Collapsed) : None;
  return Object.assign(new vscode.TreeItem(label, state), {
    id,
    description,
    tooltip: inert(paragraphs.join('\n\n')),
    accessibilityInformation: { label: row.spoken ?? [label, description].filter(Boolean).join(', ') },
    iconPath: icon ? new vscode.ThemeIcon(icon, color ? new vscode.ThemeColor(color) : undefined) : undefined,
    resourceUri: row.resource,
    command,
    // The `when` clauses of the manifest's menus look for these words.
    contextValue: [
      ...menu.map((name) => `tower-${name}`),
      ...buttons.map((name) => `tower-${name}-inline`),
    ].join(' '),
  });
}
