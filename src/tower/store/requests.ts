import type { Agent, StoredRequest } from '../model/records';
import { isRunning, type Ledger } from './ledger';

/** The permission requests that a person can still answer. None outlives its turn or its host. */
export function pendingOf(agent: Agent): StoredRequest[] {
  const unanswered = agent.requests?.filter(({ answer }) => !answer) ?? [];
  return unanswered.length > 0 && isRunning(agent) && !agent.interruptRequested ? unanswered : [];
}

export function pendingRequests({ state }: Ledger): { agent: Agent; request: StoredRequest }[] {
  return state.roster
    .flatMap((agent) => pendingOf(agent).map((request) => ({ agent, request })))
    .sort((a, b) => a.request.at.localeCompare(b.request.at));
}
