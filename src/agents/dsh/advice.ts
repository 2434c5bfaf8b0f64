import { CodedError } from '../../platform/errors';
import { step } from '../../platform/remedy';

/** The DSH release that Set Up DSH installs. */
export const PINNED_DSH = '0.1.0-rc.8';

/** The newest release that the tests run. */
export const NEWEST_TESTED_DSH = '0.2.1-rc.2';

/** For a DSH that does not say which Node it needs, as the pinned one does not. */
export const OLDEST_NODE = '22.19';

/** The only key that the editor stores: that of DeepSeek's own provider. */
const EDITOR_KEY = 'DEEPSEEK_API_KEY';

export function dshNotFound(command: string): CodedError {
  const detail = `DSH was not found (looked for ${command}).`;
  if (command !== 'dsh') {
    return new CodedError('spawn-unavailable', `${detail} Correct \`agents.dsh.command\`, or empty it.`);
  }
  const steps = [step('Run "Tower: Set Up DSH" in the editor, or name it in `agents.dsh.command`.')];
  return new CodedError('spawn-unavailable', detail, { steps, needs: 'dsh' });
}

/** For a DSH that does not start, where the copy that Set Up DSH installs would. */
export function replaceableDsh(problem: string, cause: unknown): CodedError {
  const steps = [step('Run "Tower: Set Up DSH" to install a separate copy in its place.')];
  return new CodedError('spawn-unavailable', problem, { steps, needs: 'dsh', cause });
}

export function keyNotFound(variable: string): CodedError {
  const isEditorKey = variable === EDITOR_KEY;
  const first = isEditorKey ? 'Run "Tower: Set Up DSH", enter' : 'Enter';
  const message = `DSH has no API key. ${first} one on the Models page of \`dsh web\`, or set ${variable}.`;
  return new CodedError('spawn-unavailable', message, { needs: isEditorKey ? 'api-key' : undefined });
}

export const ADVICE = {
  wrongNode: (wanted: string, found: string) =>
    `DSH needs Node ${wanted}, and ${found}. Install such a Node, or name one in \`agents.dsh.command\` before DSH's script.`,
  noStart: (why: string, output: string) =>
    output
      ? `DSH did not start: ${why}. Correct what it reports, then try again.\n${output}`
      : `DSH did not start: ${why}, and printed nothing. Check that \`dsh --version\` works in a terminal.`,
  unsupported: (missing: string[]) =>
    `This DSH lacks ${missing.join(', ')}, which Tower & Scout needs. DSH ${PINNED_DSH} and ${NEWEST_TESTED_DSH} have them, unless a patch file disables their rows.`,
  noTowerMode: (output: string) =>
    `DSH started without Tower mode, so its patch file is as it was. Look there for a row that disables \`tower-mode\`.\n${output}`.trim(),
  noTurn: (why: string, hadRow: boolean) =>
    `A trial turn failed with Tower's row in place. ${hadRow ? 'If your own chats fail too, run "Tower: Disconnect DSH".' : "DSH's patch file is as it was."} Update Tower & Scout, or check DSH's other plugins. DSH said: ${why}`,
  otherRelease: (why: string) =>
    `Another release of DSH stored this conversation, and this one cannot open it. Name that release in \`agents.dsh.command\`, or start a new conversation. DSH said: ${why}`,
  cannotConnect:
    'The DSH that you use was not found, so the row cannot be tried on it. Put `dsh` on PATH or name it in `agents.dsh.command`, then connect again.',
  noProvider: (provider: string, known: string[]) =>
    `DSH has no provider "${provider}". Choose one of: ${known.join(', ')}. If a plugin gives it, add that with \`dsh plugin --profile headless add\`.`,
  badKey: (refusal: string) => `${refusal} (Check the API key: "Tower: Set Up DSH" can replace it.)`,
  signIn: (refusal: string) => `${refusal} (Sign in again in \`dsh web\` or DSH's desktop app.)`,
};
