import { setImmediate } from 'node:timers/promises';
import * as vscode from 'vscode';
import { type Place, placesUnder, update } from './places';
import { type Row, treeItem } from './row';
import { RowClicks } from './row-clicks';
import { ShownActions } from './shown-actions';

export type Trees = Record<'missions' | 'agents' | 'inbox' | 'findings', RowTree>;

export function createTrees(): Trees {
  return {
    missions: new RowTree('tower.missions'),
    agents: new RowTree('tower.agents'),
    inbox: new RowTree('tower.inbox'),
    findings: new RowTree('tower.findings'),
  };
}

const emptyPlace = (): Place => ({ id: '', row: { key: '', label: '' }, below: [] });

/**
 * A tree view that shows whatever rows it is given.
 *
 * The editor loses a redraw that reaches the window together with rows that it had asked for: it stores those
 * rows afterwards, as if they were current, and never asks again. So a redraw waits until the window has taken
 * in every answer.
 */
class RowTree implements vscode.TreeDataProvider<Place>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<Place[] | undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  readonly view: vscode.TreeView<Place>;
  private readonly root = emptyPlace();
  private readonly clicks: RowClicks;
  private readonly shownActions = new ShownActions();
  /** The places that wait for a redraw, and those of the redraw that is under way. */
  private readonly stale = new Set<Place>();
  private redrawing: Place[] = [];
  private redraws = Promise.resolve();
  private reveals = 0;
  /** Undefined once the editor has asked for rows. */
  private onFirstAsked?: () => void;
  private readonly firstAsked = new Promise<void>((resolve) => (this.onFirstAsked = resolve));
  /** Pending while the window may not have taken in the latest answer. */
  private delivery?: Promise<void>;
  /** Stands for no row. See `redrawIsOver`. */
  private readonly marker = emptyPlace();
  private onMarkerReached?: () => void;

  constructor(private readonly viewId: string) {
    this.clicks = new RowClicks(viewId);
    this.view = vscode.window.createTreeView(viewId, { treeDataProvider: this });
    this.view.onDidChangeSelection(() => this.dropGoneRows());
    this.view.onDidExpandElement(() => this.dropGoneRows());
  }

  /** Redraws only what differs, so that the editor forgets as few rows as possible. */
  show(rows: Row[]): void {
    const stale = update(this.root, rows);
    if (!this.onFirstAsked) this.redrawSoon(stale);
  }

  /** Selects and opens the outermost row that passes the test. */
  async reveal(test: (row: Row) => boolean): Promise<void> {
    if (this.onFirstAsked) {
      await vscode.commands.executeCommand(`${this.viewId}.focus`, { preserveFocus: true });
    }
    await this.firstAsked;
    // The editor cannot reveal a row that it has not been told of.
    await this.redrawInTurn();
    const found = placesUnder(this.root).find(({ row }) => test(row));
    if (!found) return;
    this.reveals++;
    // The editor rejects where the rows change meanwhile, and then there is nothing left to show.
    await this.view.reveal(found, { expand: true }).then(undefined, () => undefined);
    this.reveals--;
  }

  /** The rows that have offered this command, and that the editor forgets in a redraw or because they have gone. */
  forgottenPlacesOffering(command: string): { redrawn: Place[]; gone: Place[] } {
    const present = new Set(placesUnder(this.root));
    const redrawn = new Set([...this.stale, ...this.redrawing].flatMap(placesUnder));
    const places = this.shownActions.placesOffering(command);
    return {
      redrawn: places.filter((place) => redrawn.has(place)),
      gone: places.filter((place) => !present.has(place)),
    };
  }

  /** A row that has gone can still send a command from its open menu, until the person next uses a tree. */
  dropGoneRows(): void {
    // Redraws and reveals also select and open rows, with no person involved.
    if (this.stale.size + this.redrawing.length + this.reveals > 0) return;
    this.shownActions.keepOnly(new Set(placesUnder(this.root).map(({ id }) => id)));
  }

  getChildren(parent = this.root): Place[] {
    this.onFirstAsked?.();
    this.onFirstAsked = undefined;
    const delivery = roundTrip().then(() => {
      if (this.delivery === delivery) this.delivery = undefined;
    });
    this.delivery = delivery;
    return parent.below;
  }

  getParent(place: Place): vscode.ProviderResult<Place> {
    if (place !== this.marker) return place.parent === this.root ? undefined : place.parent;
    this.onMarkerReached?.();
    return new Promise(() => undefined);
  }

  getTreeItem(place: Place): vscode.TreeItem {
    // The editor may hold a redraw back for a moment, and in that moment the person may open a row.
    if (this.delivery && this.redrawing.includes(place)) this.redrawSoon([place]);
    this.shownActions.add(place);
    const { row, id } = place;
    return treeItem(row, id, row.onClick && this.clicks.withoutArguments(row.onClick));
  }

  dispose(): void {
    this.view.dispose();
    this.changed.dispose();
    this.clicks.dispose();
  }

  private redrawSoon(places: Place[]): void {
    for (const place of places) this.stale.add(place);
    if (places.length > 0) void this.redrawInTurn();
  }

  private redrawInTurn(): Promise<void> {
    return (this.redraws = this.redraws.then(() => this.redraw()));
  }

  private async redraw(): Promise<void> {
    while (this.delivery) await this.delivery;
    if (this.stale.size === 0) return;
    // A hidden view saves partial redraws up, and fails on those whose rows have gone by the time it is shown.
    const isWhole = this.stale.has(this.root) || !this.view.visible;
    this.redrawing = isWhole ? [this.root] : [...this.stale];
    this.stale.clear();
    this.changed.fire(isWhole ? undefined : this.redrawing);
    await this.redrawIsOver();
    this.redrawing = [];
  }

  /**
   * No event says that a redraw is over, but `reveal` waits for that before it asks for the row's parent.
   * `getParent` never answers for the marker, so nothing is revealed.
   */
  private redrawIsOver(): Promise<void> {
    return new Promise((resolve) => {
      this.onMarkerReached = resolve;
      this.view.reveal(this.marker).then(resolve, () => resolve());
    });
  }
}

/** Resolves once the window has handled all that this turn of the event loop sends to it. */
async function roundTrip(): Promise<void> {
  await setImmediate();
  await vscode.commands.executeCommand('noop').then(undefined, () => undefined);
}
