import type { Change, LineCount } from '../git/changes';
import type { History } from '../git/history';
import type { Landed } from '../model/records';

export type ChangedFile = LineCount & Pick<Change, 'status'>;

/** The files that differ between two commits, as a person is shown them. */
export async function changedFiles(history: History, { before, after }: Landed): Promise<ChangedFile[]> {
  const [changes, counts] = await Promise.all([
    history.changes(before, after),
    history.lineCounts(before, after),
  ]);
  const statuses = new Map(changes.map(({ path, status }) => [path, status]));
  return counts.map((count) => ({ ...count, status: statuses.get(count.path) ?? 'modified' }));
}
