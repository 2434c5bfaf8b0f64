import type { Place } from './places';

/**
 * The buttons and menu items that rows have shown.
 * The editor forgets the rows under one that it redraws, and then runs their commands without saying for which
 * row. This record tells which rows such a command can have come from.
 */
export class ShownActions {
  private readonly byId = new Map<string, { place: Place; commands: Set<string> }>();

  add(place: Place): void {
    // An open menu keeps the items that it opened with, so earlier ones count too.
    const commands = this.byId.get(place.id)?.commands ?? new Set();
    const { menu = [], buttons = [] } = place.row;
    for (const name of [...menu, ...buttons]) commands.add(`tower.${name}`);
    this.byId.set(place.id, { place, commands });
  }

  placesOffering(command: string): Place[] {
    return [...this.byId.values()].flatMap(({ place, commands }) => (commands.has(command) ? place : []));
  }

  keepOnly(ids: ReadonlySet<string>): void {
    for (const id of this.byId.keys()) if (!ids.has(id)) this.byId.delete(id);
  }
}
