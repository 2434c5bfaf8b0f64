// Preloaded into the host: on SIGUSR2 it collects garbage and prints its memory.
process.on('SIGUSR2', () => {
  require('node:v8').setFlagsFromString('--expose-gc');
  const collect = require('node:vm').runInNewContext('gc');
  collect();
  setImmediate(() => {
    collect();
    process.stderr.write(`memory ${JSON.stringify(process.memoryUsage())}\n`);
  });
});
