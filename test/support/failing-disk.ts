import childProcess from 'node:child_process';
import fs from 'node:fs';
import promises from 'node:fs/promises';
import { EventEmitter } from 'node:events';

export const DISK_ERRORS = {
  ENOSPC: 'No space left on device',
  EROFS: 'Read-only file system',
  EACCES: 'Permission denied',
};

export interface Fault {
  /** The number of the write, rename or spawn that fails, from 1. With 0, none does. */
  at: number;
  code: keyof typeof DISK_ERRORS;
  /** Every later write fails too, until the operation ends. */
  lasts?: boolean;
}

const WRITES = [
  'writeFile',
  'appendFile',
  'copyFile',
  'cp',
  'rename',
  'mkdtemp',
  'symlink',
  'link',
  'chmod',
  'utimes',
];
const DELETIONS = ['rm', 'rmdir', 'unlink'];

/** Runs `work` while this process's disk fails. Returns what each step was, and how the work ended. */
export async function withFault<T>({ at, code, lasts }: Fault, work: () => Promise<T>) {
  const steps: string[] = [];
  const undo: (() => void)[] = [];
  const errorFor = (name: string, path: unknown) =>
    Object.assign(new Error(`${code}: ${DISK_ERRORS[code]}, ${name} '${String(path)}'`), {
      code,
      errno: -1,
      syscall: name,
    });

  function fails(what: string, failsWhileItLasts = true) {
    steps.push(what);
    return steps.length === at || (!!lasts && failsWhileItLasts && at > 0 && steps.length > at);
  }
  function replace(owner, name: string, wrap: (original) => unknown) {
    const original = owner[name];
    if (!original) return;
    owner[name] = wrap(original);
    undo.push(() => (owner[name] = original));
  }
  // Node builds some of these calls from others, which are no steps of Tower's.
  let isInside = false;
  function guard(name: string, isStep: (...args) => boolean = () => true) {
    const isFailing = (args) =>
      !isInside &&
      isStep(...args) &&
      fails(`${name} ${String(args[0])}`, code !== 'ENOSPC' || !DELETIONS.includes(name));
    replace(
      promises,
      name,
      (original) =>
        (...args) =>
          isFailing(args) ? Promise.reject(errorFor(name, args[0])) : original(...args),
    );
    replace(fs, `${name}Sync`, (original) => (...args) => {
      if (isFailing(args)) throw errorFor(name, args[0]);
      const wasInside = isInside;
      isInside = true;
      try {
        return original(...args);
      } finally {
        isInside = wasInside;
      }
    });
  }

  for (const name of WRITES) guard(name);
  for (const name of DELETIONS) {
    guard(name, (path) => fs.lstatSync(path, { throwIfNoEntry: false }) !== undefined);
  }
  guard('mkdir', (path) => !fs.existsSync(path));
  guard('open', (_path, flags) => /[wa]/.test(String(flags ?? 'r')));
  replace(promises, 'open', (open) => async (path, ...rest) => {
    const file = await open(path, ...rest);
    for (const name of ['writeFile', 'appendFile']) {
      const write = file[name].bind(file);
      file[name] = async (content) => {
        if (!fails(`${name} ${path}`)) return write(content);
        await write(content.slice(0, content.length >> 1));
        throw errorFor('write', path);
      };
    }
    return file;
  });
  replace(childProcess, 'spawn', (spawn) => (command, args, options) => {
    if (!fails(`spawn ${[command, ...args].filter((word) => !/=|^-c$/.test(word)).join(' ')}`, false)) {
      return spawn(command, args, options);
    }
    if (code !== 'EACCES') {
      return spawn('sh', ['-c', `echo 'fatal: write error: ${DISK_ERRORS[code]}' >&2; exit 128`], {
        ...options,
        shell: false,
      });
    }
    const child = Object.assign(new EventEmitter(), {
      stdout: new EventEmitter(),
      stderr: new EventEmitter(),
    });
    process.nextTick(() => {
      child.emit('error', errorFor('spawn', command));
      child.emit('close', -13);
    });
    return child;
  });

  try {
    const [outcome] = await Promise.allSettled([work()]);
    return { steps, outcome };
  } finally {
    for (const restore of undo.reverse()) restore();
  }
}
