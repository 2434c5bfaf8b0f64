import type { Item } from '../../tower/transcript/items';
import { translated } from '../ui/remedies';
import type { PageItem } from './wire';

/** An item of a transcript, with Tower's own words in the editor's language. */
export function worded(item: Item): PageItem {
  switch (item.kind) {
    case 'call':
      return { ...item, title: translated(item.title), status: item.status && translated(item.status) };
    case 'message':
      return { ...item, from: translated(item.from), waiting: item.waiting && translated(item.waiting) };
    case 'notice':
      return { ...item, text: translated(item.text) };
    default:
      return item;
  }
}
