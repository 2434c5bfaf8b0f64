import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { mock } from 'node:test';

const WRITERS = [
  [fs.promises, ['open', 'writeFile', 'rename', 'rm']],
  [fs, ['openSync', 'writeFileSync', 'renameSync', 'rmSync']],
] as const;

/** Runs `work` while writes under a folder fail. A full disk still takes an empty file, and lets files go. */
export async function withFailingDisk(
  folder: string,
  code: 'ENOSPC' | 'EROFS',
  work: () => Promise<unknown>,
) {
  for (const [owner, names] of WRITERS) {
    for (const name of names) {
      const real = owner[name];
      mock.method(
        owner as never,
        name as never,
        ((path, second, ...rest) => {
          const isRead = name.startsWith('open') && !/[wa]/.test(String(second));
          const needsNoSpace = name.startsWith('rm') || second === '';
          if (!String(path).startsWith(folder) || isRead || (code === 'ENOSPC' && needsNoSpace)) {
            return real(path, second, ...rest);
          }
          const error = Object.assign(new Error(`${code}: cannot write`), { code });
          if (owner === fs) throw error;
          return Promise.reject(error);
        }) as never,
      );
    }
  }
  syncBuiltinESMExports();
  try {
    await work();
  } finally {
    mock.restoreAll();
    syncBuiltinESMExports();
  }
}
