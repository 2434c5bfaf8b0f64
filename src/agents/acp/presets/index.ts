import { basename, join, parse } from 'node:path';
import { NEWEST_TESTED_DSH } from '../../dsh/advice';
import { claude } from './claude';
import { codex } from './codex';
import { gemini } from './gemini';
import { opencode } from './opencode';
import { type AcpPreset, filesIn } from './preset';

const qwen: AcpPreset = {
  id: 'qwen',
  name: 'Qwen Code',
  command: ['qwen', '--acp', '--approval-mode', 'default'],
  package: '@qwen-code/qwen-code',
  signIn: 'qwen',
  tested: '0.24.4',
  projectSettings: ['.qwen'],
  // Otherwise a prompt that is sent at once finds none of Tower's tools.
  setUp: () => ({ env: { QWEN_CODE_LEGACY_MCP_BLOCKING: '1' }, modes: ['default'] }),
  ownFiles(_, home) {
    const settings = ['settings.json', '.env', 'QWEN.md', 'extensions/', 'commands/', 'agents/', 'skills/'];
    return filesIn(join(home, '.qwen'), settings);
  },
};

/** How DSH is started, and held to a role, is in `dsh/acp-profile.ts`. */
const dsh: AcpPreset = {
  id: 'dsh',
  name: 'DSH 0.1.5+',
  command: ['dsh', '--profile', 'acp'],
  package: '@deepseek-ai/dsh',
  signIn: 'dsh web',
  tested: NEWEST_TESTED_DSH,
  sendsOneSizePerRequest: true,
};

export const ACP_PRESETS: AcpPreset[] = [claude, codex, gemini, opencode, qwen, dsh];

/** These run the agent somewhere else, where neither a preset's files nor a sandbox around them would reach it. */
const LEADS_ELSEWHERE =
  /^(docker|podman|nerdctl|kubectl|ssh|wsl|distrobox.*|toolbox|flatpak-spawn|limactl|orb)$/i;
/** An option, after which a word may be its value. These few are known to take none. */
const MAY_TAKE_A_VALUE = /^-(?!(-|y|-yes)$)/;

export function leadsElsewhere([program = '']: string[]): boolean {
  return LEADS_ELSEWHERE.test(parse(program).name);
}

/**
 * The command line that a preset's name stands for. A line of the user's own for the same agent keeps the preset,
 * also behind a launcher such as `npx` or `env`.
 */
export function applyPreset(given: string[]): { command: string[]; preset?: AcpPreset } {
  const named = ACP_PRESETS.find(({ id }) => given.length === 1 && id === given[0]);
  if (named) return { command: named.command, preset: named };
  if (leadsElsewhere(given)) return { command: given };
  const words = given.filter((_, index) => !MAY_TAKE_A_VALUE.test(given[index - 1] ?? ''));
  return { command: given, preset: ACP_PRESETS.find((preset) => words.some((word) => starts(preset, word))) };
}

function starts({ command: [program], package: name }: AcpPreset, word: string): boolean {
  const path = `/${word.replaceAll('\\', '/').replace(/@[^/]*$/, '')}/`;
  return parse(basename(path)).name === program || path.includes(`/${name}/`);
}
