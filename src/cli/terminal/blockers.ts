import type { BlockerView } from '../../tower/queries/results';
import type { Screen } from './screen';

/** A blocker, or a problem that doctor found. */
type Shown = Omit<BlockerView, 'code'> & { code: string };

const FILES_SHOWN = 50;

export function showBlockers(screen: Screen, blockers: readonly Shown[], missionId?: string): void {
  for (const { code, detail, remedy, files = [], moreFiles = 0 } of blockers) {
    const [headline = '', ...output] = detail.split('\n');
    screen.line(['red', `✗ ${missionId ? `${missionId} ` : ''}${code}`], `: ${headline}`);
    if (output.length > 0) screen.indented(output.join('\n'), 'dim');
    if (files.some((file) => !detail.includes(file))) {
      const rest = Math.max(files.length - FILES_SHOWN, 0) + moreFiles;
      screen.indented([...files.slice(0, FILES_SHOWN), ...(rest > 0 ? [`and ${rest} more`] : [])].join('\n'));
    }
    screen.indented(remedy.replace(/^/gm, '→ '), 'cyan');
  }
}

export function showFlaky(screen: Screen, commands: readonly string[] = []): void {
  screen.warnAll(commands.map((command) => `\`${command}\` is flaky: it failed, and passed when run again.`));
}
