import { quoted } from '../platform/text';
import type { PermissionRequest } from './runtime';

const QUOTED_CHARS = 500;

/** The message that follows a denial. No agent's protocol has a place for the reason in the answer itself. */
export function explainDenial({ title, detail }: PermissionRequest, reason = 'A person denied it.'): string {
  return [
    `Tower denied this request:\n${quoted(`${title}\n${detail}`.slice(0, QUOTED_CHARS))}`,
    `The reason: ${reason}`,
    'Go on without it. If you cannot, say what blocks you. If your job is done, end your turn.',
  ].join('\n\n');
}
