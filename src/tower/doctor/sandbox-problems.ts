import { render } from '../../platform/phrase';
import { step } from '../../platform/remedy';
import { whyNoSandbox } from '../../platform/sandbox-trouble';
import { needsSandbox, sandboxUnavailable } from '../checks/sandboxing';
import { hasCommands } from '../config/sandbox-offer';
import type { Context } from '../runtime/context';
import type { Ledger } from '../store/ledger';
import type { Diagnosis } from './problem';

/** A sandbox that cannot start is a problem only where something misses it. DSH has one of its own. */
export async function sandboxProblems(
  { config, environment }: Context,
  { state }: Ledger,
): Promise<Diagnosis[]> {
  const stopsCommands = needsSandbox(config) && hasCommands(config);
  const mode = config['sandbox.agents'];
  const hasUnconfined = state.roster.some((agent) => agent.state !== 'retired' && agent.sandboxed === false);
  const stopsAgents = mode === 'required' || (mode === 'auto' && hasUnconfined);
  const trouble = (stopsCommands || stopsAgents) && (await whyNoSandbox(environment));
  if (!trouble) return [];
  const remedy = stopsCommands
    ? sandboxUnavailable(config, trouble).remedy
    : [
        step('Make the sandbox available, and try again.'),
        step('Or run agents without it.', 'config', { key: 'sandbox.agents', value: 'off' }),
      ];
  return [{ code: 'sandbox-unavailable', detail: render(trouble), remedy }];
}
