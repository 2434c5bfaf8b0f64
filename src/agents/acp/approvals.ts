import type { RequestPermissionRequest, RequestPermissionResponse } from '@agentclientprotocol/sdk';
import { whenAborted } from '../../platform/events';
import { explainDenial } from '../denial';
import type { ConversationRequest, PermissionAnswer, PermissionRequest } from '../runtime';
import { describeRequest, judgePermission, type Limits } from './permissions';
import type { ToolCall } from './tool-calls';

const BEYOND_ROLE = 'Your role may only read the files of its worktree, and call its Tower tools.';

export interface Decision {
  response: RequestPermissionResponse;
  /** What the agent is to be told. */
  denial?: string;
}

/** Answers an agent's request, by its role or by asking a person. The signal fires when the agent no longer waits. */
export async function decide(
  call: ToolCall,
  options: RequestPermissionRequest['options'],
  limits: Limits & Pick<ConversationRequest, 'approve'>,
  allowedSoFar: Set<string>,
  signal: AbortSignal,
): Promise<Decision> {
  const question = describeRequest(call, limits.cwd);
  // An agent may ask twice about one call, and a person should not have to answer twice.
  const key = JSON.stringify([call.toolCallId, question.subject ?? question]);
  const verdict = allowedSoFar.has(key) ? 'allow' : await judgePermission(call, limits);
  const { allowed, reason } =
    verdict === 'ask'
      ? await ask(limits, question, signal)
      : { allowed: verdict === 'allow', reason: BEYOND_ROLE };
  if (allowed && verdict === 'ask') allowedSoFar.add(key);
  // "Cancelled" is for a turn that is being cancelled. Some agents take it to end theirs.
  const cancelled: RequestPermissionResponse = { outcome: { outcome: 'cancelled' } };
  if (signal.aborted) return { response: cancelled };

  // Never "allow always", which would outlive this conversation in the agent's own settings.
  const kinds = allowed ? ['allow_once', 'reject_once', 'reject_always'] : ['reject_once', 'reject_always'];
  const [option] = kinds.flatMap((wanted) => options.filter(({ kind }) => kind === wanted));
  const response: RequestPermissionResponse = option
    ? { outcome: { outcome: 'selected', optionId: option.optionId } }
    : cancelled;
  if (option?.kind === 'allow_once') return { response };
  return { response, denial: explainDenial(question, allowed ? 'It cannot be allowed just once.' : reason) };
}

function ask(
  { approve, access }: Pick<ConversationRequest, 'approve' | 'access'>,
  question: PermissionRequest,
  signal: AbortSignal,
): Promise<PermissionAnswer> {
  const nobody = { allowed: false, reason: access === 'write' ? 'Nobody could be asked.' : BEYOND_ROLE };
  if (!approve || signal.aborted) return Promise.resolve(nobody);
  return new Promise((resolve) => {
    whenAborted(signal, () => resolve(nobody));
    approve(question, signal).then(resolve, () => resolve(nobody));
  });
}
