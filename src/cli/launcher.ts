// The start of dist/cli.js. Compiling the command takes longer than most of its work, so V8's result is kept.
import { Script } from 'node:vm';
import { readCodeCache, writeCodeCache } from './code-cache';

/** The build defines these: the bundle of main.ts, and a hash of it. */
declare const PROGRAM: string;
declare const PROGRAM_HASH: string;

const cache = readCodeCache(PROGRAM_HASH);
const script = new Script(PROGRAM, { filename: __filename, cachedData: cache?.code });

// V8 compiles a function when it first runs, so each command has something to add, once.
const command = process.argv.slice(2).find((word) => /^[a-z]{1,12}$/.test(word)) ?? 'help';
const commands = cache && !script.cachedDataRejected ? cache.commands : [];
if (!commands.includes(command)) {
  process.once('exit', () =>
    writeCodeCache(PROGRAM_HASH, { commands: [...commands, command], code: script.createCachedData() }),
  );
}
(script.runInThisContext() as (load: NodeJS.Require, folder: string) => void)(require, __dirname);
