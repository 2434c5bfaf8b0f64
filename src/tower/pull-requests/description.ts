import { createHash } from 'node:crypto';
import type { Description } from '../../forges/forge';
import { printable } from '../../platform/text';
import { titleOf } from '../landing/messages';
import type { Mission } from '../model/records';
import { inertMarkdown } from './inert-markdown';

// Within what both GitHub and Gitea accept.
const MOST_TITLE_CHARS = 250;
const MOST_BODY_CHARS = 60_000;

export function descriptionOf(mission: Mission): Description {
  return {
    title: clip(titleOf(mission), MOST_TITLE_CHARS),
    body: inertMarkdown(clip(mission.report ?? '', MOST_BODY_CHARS)),
  };
}

/** Equal for two descriptions that differ only in the white space that a forge may change. */
export function hashOf({ title, body }: Description): string {
  return createHash('sha256')
    .update(`${title} ${body}`.replace(/\s+/g, ' ').trim())
    .digest('hex')
    .slice(0, 16);
}

function clip(text: string, most: number): string {
  const characters = Array.from(printable(text).trim());
  return characters.length > most ? `${characters.slice(0, most - 1).join('')}…` : characters.join('');
}
