import { EXIT } from '../session';
import { showBlockers } from '../terminal/blockers';
import type { GlobalOptions } from '../terminal/command-line';
import { askYesOrNo, canAsk } from '../terminal/question';
import { printJson, Screen } from '../terminal/screen';
import { counted } from '../terminal/wording';
import { type Flags, FOLDER_FLAGS, wordsOf } from './flags';
import { forecastOf } from './plan';
import type { Blocker } from './result';
import { unlessStopped, withScout } from './session';

/** `tower scout sweep`. */
export function sweep(flags: Flags, global: GlobalOptions): Promise<void> {
  return withScout('delete', flags, global, async (session) => {
    const screen = new Screen(process.stdout, global);
    const { folder } = await forecastOf(session);
    const blockers: Blocker[] = [];
    const mayDelete = async ({ formerlyKept }: { formerlyKept: number }): Promise<boolean> => {
      if (session.stopped.aborted) return false;
      if (formerlyKept === 0 || flags.yes) return true;
      const detail = `${formerlyKept} of the probes to delete ${formerlyKept === 1 ? 'was' : 'were'} once kept.`;
      if (!global.json && canAsk() && (await askYesOrNo(`${detail} Delete them all?`))) return true;
      const again = screen.command('scout', 'sweep', '--yes', ...wordsOf(flags, FOLDER_FLAGS));
      blockers.push({
        code: 'not-confirmed',
        detail: `${detail} Nothing was deleted.`,
        remedy: `To delete them all: ${again}`,
        actions: [],
      });
      return false;
    };

    const before = await unlessStopped(session, session.countOrphans(folder), 'Nothing was deleted.');
    const swept = before > 0 ? session.act({ action: 'reap', folder }, mayDelete) : Promise.resolve();
    await unlessStopped<unknown>(session, swept, 'Sweep again to delete what is left.');
    const deleted = Math.max(0, before - (await session.countOrphans(folder)));

    const ok = blockers.length === 0;
    process.exitCode ??= ok ? EXIT.done : EXIT.refused;
    if (global.json) printJson({ ok, blockers, folder, deleted });
    else if (!ok) showBlockers(screen, blockers);
    else if (before === 0) screen.line(`There is nothing to sweep in ${folder}.`);
    else screen.done(`Deleted ${counted(deleted, 'probe')} of ${folder}. Catches and baselines stay.`);
  });
}
