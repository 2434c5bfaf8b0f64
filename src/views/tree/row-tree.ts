import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { Target } from '../ui/target';
import { type Row, treeItem } from './row';

/** A row's place in the tree. It outlives the row's look, and is what the editor hands to a command. */
interface Place extends Target {
  id: string;
  row: Row;
  parent?: Place;
  below: Place[];
}

/** Keeps the next message from reaching the editor in one packet with the first rows. */
const PACKET_GAP_MS = 20;

export type Trees = Record<'missions' | 'agents' | 'inbox' | 'findings', RowTree>;

export function createTrees(): Trees {
  return {
    missions: new RowTree('tower.missions'),
    agents: new RowTree('tower.agents'),
    inbox: new RowTree('tower.inbox'),
    findings: new RowTree('tower.findings'),
  };
}

/** A tree view that shows whatever rows it is given. */
class RowTree implements vscode.TreeDataProvider<Place>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<Place[] | undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  readonly view: vscode.TreeView<Place>;
  private roots: Place[] = [];
  /** Undefined once the editor has asked for rows. */
  private onFirstAsked?: () => void;
  /** A redraw or a reveal that overtakes the first rows makes the editor leave groups empty. */
  private readonly firstRowsSent = new Promise<void>((resolve) => (this.onFirstAsked = resolve)).then(() =>
    sleep(PACKET_GAP_MS),
  );

  constructor(private readonly viewId: string) {
    this.view = vscode.window.createTreeView(viewId, { treeDataProvider: this });
  }

  /** Redraws only what differs: the editor forgets a row while it redraws it, and a click then misses. */
  show(rows: Row[]): void {
    const stale = patch(this.roots, rows);
    if (!stale) this.roots = place(rows);
    if (stale?.length === 0 || this.onFirstAsked) return;
    // A partial redraw that meets the view's first drawing is lost, and would leave a group empty.
    const isSafe =
      this.view.visible &&
      stale?.every(({ missionId, below }) => missionId !== undefined || below.length === 0);
    void this.firstRowsSent.then(() => {
      this.changed.fire(isSafe ? stale : undefined);
    });
  }

  /** Selects and opens the outermost row that passes the test. */
  async reveal(test: (row: Row) => boolean): Promise<void> {
    if (this.onFirstAsked) {
      await vscode.commands.executeCommand(`${this.viewId}.focus`, { preserveFocus: true });
    }
    await this.firstRowsSent;
    for (let level = this.roots; level.length > 0; level = level.flatMap(({ below }) => below)) {
      const found = level.find(({ row }) => test(row));
      // The editor rejects where the rows change meanwhile, and then there is nothing left to show.
      if (found) return this.view.reveal(found, { expand: true }).then(undefined, () => undefined);
    }
  }

  getChildren(parent?: Place): Place[] {
    this.onFirstAsked?.();
    this.onFirstAsked = undefined;
    return parent?.below ?? this.roots;
  }

  getParent({ parent }: Place): Place | undefined {
    return parent;
  }

  getTreeItem({ row, id }: Place): vscode.TreeItem {
    return treeItem(row, id);
  }

  dispose(): void {
    this.view.dispose();
    this.changed.dispose();
  }
}

function place(rows: readonly Row[], parent?: Place): Place[] {
  return rows.map((row) => {
    const placed: Place = { ...row, id: `${parent?.id ?? ''}/${row.key}`, row, parent, below: [] };
    placed.below = place(row.children ?? [], placed);
    return placed;
  });
}

/** Puts new rows into their places and gives those that changed. Undefined where rows came, went or moved. */
function patch(places: readonly Place[], rows: readonly Row[]): Place[] | undefined {
  if (places.length !== rows.length || places.some(({ row }, index) => row.key !== rows[index]?.key)) {
    return undefined;
  }
  return places.flatMap((placed, index) => {
    const row = rows[index] ?? placed.row;
    const stale = lookOf(row) === lookOf(placed.row) ? patch(placed.below, row.children ?? []) : undefined;
    Object.assign(placed, row, { row });
    if (stale) return stale;
    placed.below = place(row.children ?? [], placed);
    return placed;
  });
}

function lookOf(row: Row): string {
  return JSON.stringify({ ...row, children: undefined });
}
