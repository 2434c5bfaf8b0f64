import type { ComponentChildren, JSX } from 'preact';
import { Icon } from '../shared/controls';

export interface Folding {
  isOpen: boolean;
  onToggle: () => void;
}

/** Not a `<summary>`: a path beside it is a link of its own, and what is folded away is not drawn at all. */
export function Toggle({
  isOpen,
  onToggle,
  children,
}: Folding & { children: ComponentChildren }): JSX.Element {
  return (
    <button type="button" class="toggle" aria-expanded={isOpen} onClick={onToggle}>
      <Icon name={isOpen ? 'chevron-down' : 'chevron-right'} />
      {children}
    </button>
  );
}
