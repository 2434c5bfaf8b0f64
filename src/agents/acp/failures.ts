import { RequestError, type StopReason } from '@agentclientprotocol/sdk';
import { CodedError, messageOf } from '../../platform/errors';
import { CUT_OFF } from '../model-failures';
import type { Launch } from './launch';
import { UnknownModel } from './models';
import { isSignedOut } from './session';

/** Why a request to the agent failed. Agents tend to say "Internal error" and put the cause beside it. */
export function explain(error: unknown, { preset }: Launch): string {
  if (isSignedOut(error)) {
    const how = preset ? `Run \`${preset.signIn}\` in a terminal` : 'Run it once in a terminal';
    return `${preset?.name ?? 'The ACP agent'} is not signed in. ${how} to sign in, then try again.`;
  }
  const data = error instanceof RequestError ? error.data : undefined;
  return data ? `${messageOf(error)} ${JSON.stringify(data)}` : messageOf(error);
}

export function errorOf(stopReason: StopReason): string | undefined {
  if (stopReason === 'end_turn') return undefined;
  return stopReason === 'max_tokens' ? CUT_OFF.error : `The agent ended the turn: ${stopReason}.`;
}

export function startFailure(error: unknown, launch: Launch): CodedError {
  const { agent, preset, sandbox } = launch;
  const [name, why] = [preset?.name ?? 'The ACP agent', explain(error, launch)];
  if (isSignedOut(error)) return new CodedError('spawn-unavailable', why, { cause: error });
  if (error instanceof UnknownModel) {
    return new CodedError('spawn-unavailable', `${name} ${why}. Name one of those.`);
  }
  const advice = [
    preset
      ? 'Check that it works in a terminal.'
      : 'Check `agents.acp.command`, and that it works in a terminal.',
    sandbox === 'tower' && (!preset || /EROFS|EPERM|read-only|not permitted/i.test(why + agent.lastWords))
      ? 'It runs in the sandbox, so a folder that it must write has to be in `sandbox.writable`.'
      : '',
  ];
  const message = `${name} did not start: ${why}. ${advice.join(' ').trim()}`;
  return new CodedError('spawn-unavailable', `${message}\n${agent.lastWords}`.trim(), { cause: error });
}
