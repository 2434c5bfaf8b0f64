import * as vscode from 'vscode';
import { type Row, treeItem } from './row';

/** A tree view that shows whatever rows it is given. */
export class RowTree implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  readonly view: vscode.TreeView<Row>;
  private readonly parents = new WeakMap<Row, Row>();
  private roots: Row[] = [];

  constructor(viewId: string) {
    this.view = vscode.window.createTreeView(viewId, { treeDataProvider: this });
  }

  show(roots: Row[]): void {
    this.roots = roots;
    this.changed.fire(undefined);
  }

  /** Selects and opens the outermost row that passes the test. */
  async reveal(test: (row: Row) => boolean): Promise<void> {
    for (let level = this.roots; level.length > 0; level = level.flatMap((row) => this.getChildren(row))) {
      const row = level.find(test);
      // The editor rejects where the rows change meanwhile, and then there is nothing left to show.
      if (row) return this.view.reveal(row, { expand: true }).then(undefined, () => undefined);
    }
  }

  getChildren(parent?: Row): Row[] {
    if (!parent) return this.roots;
    for (const child of parent.children ?? []) this.parents.set(child, parent);
    return parent.children ?? [];
  }

  getParent(row: Row): Row | undefined {
    return this.parents.get(row);
  }

  getTreeItem(row: Row): vscode.TreeItem {
    return treeItem(row, this.idOf(row));
  }

  dispose(): void {
    this.view.dispose();
    this.changed.dispose();
  }

  private idOf(row: Row): string {
    const parent = this.parents.get(row);
    return `${parent ? this.idOf(parent) : ''}/${row.key}`;
  }
}
