// A program: runs one operation and kills itself with SIGKILL at the given step, or prints how many steps there are.
import childProcess from 'node:child_process';
import fs from 'node:fs/promises';
import { TERMINAL } from '../../src/tower/model/callers';
import { Tower } from '../../src/tower/tower';

const [fatalStep, name, args] = process.argv.slice(2);
const WRITES = [
  'add',
  'update-ref',
  'symbolic-ref',
  'rebase',
  'merge',
  'branch',
  'reset',
  'checkout',
  'read-tree',
  'hook',
];

const STORED =
  /state\.json|state\.last-good|record\.json|made\.json|receipts|\.removing$|worktrees[\\/]M\d+$/;

let steps = 0;
function step() {
  if (++steps === Number(fatalStep)) process.kill(process.pid, 'SIGKILL');
}

const { spawn } = childProcess;
childProcess.spawn = (command, words, options) => {
  const writes = options.shell || words.some((word) => WRITES.includes(word));
  if (!writes || options.env.GIT_INDEX_FILE) {
    return spawn(command, words, options);
  }
  step();
  // The second step leaves the child running with nobody to wait for it.
  return spawn(command, words, options).once('spawn', step);
};

for (const method of ['rename', 'rm']) {
  const original = fs[method];
  fs[method] = (...given) => {
    if (STORED.test(given.join('\n'))) step();
    return original(...given);
  };
}

Tower.open(process.cwd())
  .then((tower) => tower.call(name, JSON.parse(args), TERMINAL))
  .then((result) => console.log(JSON.stringify({ steps, result })));
