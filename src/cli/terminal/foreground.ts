import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

/**
 * A background job, such as `tower serve &`, still has the terminal as its input. The system suspends it
 * when it reads from there, so it must not ask.
 */
export function isInForeground(): boolean {
  if (process.platform === 'win32') return true;
  try {
    if (process.platform !== 'linux') {
      const options = { encoding: 'utf8', timeout: 5000 } as const;
      return execFileSync('/bin/ps', ['-o', 'stat=', '-p', String(process.pid)], options).includes('+');
    }
    const stat = readFileSync('/proc/self/stat', 'latin1');
    const [, , ownGroup, , , foregroundGroup] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return ownGroup === foregroundGroup;
  } catch {
    return false;
  }
}
