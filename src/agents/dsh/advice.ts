/** The DSH release that the tests run, and that Set Up DSH installs. */
export const TESTED_DSH = '0.1.0-rc.8';

export const OLDEST_NODE = '22.19';

/** Every message about a DSH that cannot run names this command, so the editor can offer it as a button. */
export const SET_UP_COMMAND = '"Tower: Set Up DSH"';

const NO_KEY = 'DSH has no API key.';

/** Whether a key for DeepSeek's own provider, the only kind that the editor stores, would mend this. */
export function isAboutKey(problem: string): boolean {
  return problem.startsWith(NO_KEY) && problem.includes('DEEPSEEK_API_KEY');
}

export const ADVICE = {
  missing: (command: string) =>
    `DSH was not found (looked for ${command}). Run ${SET_UP_COMMAND} in the editor, or name it in \`agents.dsh.command\`.`,
  wrongNode: (found: string) =>
    `DSH needs Node ${OLDEST_NODE} or newer, and ${found}. Install a newer Node, or name one in \`agents.dsh.command\` before DSH's script; ${SET_UP_COMMAND} checks the result.`,
  noStart: (why: string, output: string) =>
    `DSH did not start: ${why}. Run ${SET_UP_COMMAND} to check it or install a working one.\n${output}`.trim(),
  unsupported: (missing: string[]) =>
    `This DSH lacks ${missing.join(', ')}, which Tower & Scout needs. Use DSH ${TESTED_DSH}; ${SET_UP_COMMAND} installs it.`,
  noTowerMode: (output: string) =>
    `DSH started without Tower mode, so its patch file is as it was. Look there for a row that disables \`tower-mode\`.\n${output}`.trim(),
  noKey: (variable: string) =>
    `${NO_KEY} Run ${SET_UP_COMMAND}, enter one on the Models page of \`dsh web\`, or set ${variable}.`,
  badKey: (refusal: string) => `${refusal} (Check the API key: ${SET_UP_COMMAND} can replace it.)`,
};
