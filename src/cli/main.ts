import { hasErrno } from '../platform/errors';
import { runProgram } from './program';

// A reader that leaves early, as `head` does, must not stop an operation halfway.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error) => {
    if (!hasErrno(error, 'EPIPE', 'EIO', 'ERR_STREAM_DESTROYED')) throw error;
  });
}

void runProgram(process.argv.slice(2)).then(async () => {
  // A pipe takes large output a part at a time, and exiting would cut it off.
  for (const stream of [process.stdout, process.stderr]) await new Promise((done) => stream.write('', done));
  process.exit();
});
