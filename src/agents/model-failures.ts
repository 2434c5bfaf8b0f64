import { clip, printable } from '../platform/text';
import type { ConversationEvent } from './runtime';

const REASON_CHARS = 200;

export const CUT_OFF = {
  type: 'turn-end',
  outcome: 'error',
  error: 'The model reached its output limit, so its answer is cut off. Send a message to have it go on.',
  isCutOff: true,
} satisfies ConversationEvent;

/** A provider's message may be anything, such as a proxy's whole error page. */
export function retryReason(message = ''): string {
  return clip(printable(message).replace(/\s+/g, ' ').trim(), REASON_CHARS) || 'No reason was given.';
}
