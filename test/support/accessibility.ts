import axe from 'axe-core';
import type { FrameLocator, Page } from 'playwright-core';

const SERIOUS_VIOLATIONS = `(async () => {
  if (!window.axe) { ${axe.source} }
  document.querySelectorAll('details').forEach((fold) => (fold.open = true));
  // Colours are judged as drawn, so a change of theme must have reached the screen.
  await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
  await Promise.allSettled(
    document.getAnimations().filter((each) => each instanceof CSSTransition).map((each) => each.finished),
  );
  return (await axe.run()).violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map((node) => id + ' ' + node.target + ' ' + node.failureSummary));
})()`;

/** What axe-core finds in a page with every fold open. */
export function seriousViolations(page: Page | FrameLocator) {
  return page.locator('html').evaluate<string[]>(SERIOUS_VIOLATIONS);
}
