import { setImmediate as nextTurn } from 'node:timers/promises';
import { hasErrno } from '../platform/errors';
import { runProgram } from './program';
import { EXIT } from './session';

// Neither a reader that leaves early, as `head` does, nor a full disk may stop an operation halfway, or a host.
let outputFailure: Error | undefined;
process.stderr.on('error', () => undefined);
process.stdout.on('error', (error: Error) => {
  if (!hasErrno(error, 'EPIPE', 'EIO', 'ERR_STREAM_DESTROYED')) outputFailure ??= error;
});

void runProgram(process.argv.slice(2)).then(async () => {
  // A pipe takes large output a part at a time, and exiting would cut it off.
  for (const stream of [process.stdout, process.stderr]) await new Promise((done) => stream.write('', done));
  await nextTurn();
  if (outputFailure) {
    process.stderr.write(`The output could not be written: ${outputFailure.message}\n`);
    process.exitCode = EXIT.error;
  }
  process.exit();
});
