const DIRECTIONS: Record<string, [x: number, y: number] | undefined> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

/** How much nearer a card that is off to the side must be, to be chosen over one straight ahead. */
const SIDEWAYS_COST = 3;

/** Moves the focus to the nearest card in the direction of the arrow key. */
export function moveAmongCards(event: KeyboardEvent): void {
  const direction = DIRECTIONS[event.key];
  const from = document.activeElement?.closest('.card')?.getBoundingClientRect();
  if (!direction || !from || event.altKey || event.ctrlKey || event.metaKey) return;
  const [x, y] = direction;
  const ahead = [...document.querySelectorAll<HTMLElement>('.card')].flatMap((card) => {
    const { left, top } = card.getBoundingClientRect();
    const along = (left - from.left) * x + (top - from.top) * y;
    const aside = Math.abs((left - from.left) * y + (top - from.top) * x);
    return along > from.height / 2 ? { card, cost: along + aside * SIDEWAYS_COST } : [];
  });
  event.preventDefault();
  ahead.sort((a, b) => a.cost - b.cost)[0]?.card.focus();
}
