// Takes the place of the installed extension's entry, and notes how long the extension holds the host's thread.
const { appendFileSync } = require('node:fs');
const Module = require('node:module');

const note = (what, started) =>
  appendFileSync(process.env.TOWER_BENCH_TIMES, `${what} ${performance.now() - started}\n`);

const loading = performance.now();
const extension = require(`${__dirname}/measured.js`);
const loaded = performance.now() - loading;

exports.deactivate = extension.deactivate;
exports.activate = (context) => {
  const started = performance.now();
  extension.activate(context);
  note('activation', started - loaded);
  noteLaterLoads();
};

function noteLaterLoads() {
  const { load } = Module.prototype;
  let depth = 0;
  Module.prototype.load = function (file) {
    if (!file.startsWith(__dirname)) return load.call(this, file);
    const started = performance.now();
    depth++;
    load.call(this, file);
    if (--depth === 0) note('later', started);
  };
}
