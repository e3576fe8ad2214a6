// Starts V8's profiler in a program that knows nothing of it. regress has Node.js require this file in profiled runs.
// Each thread leaves THREAD.cpuprofile in $REGRESS_CPU_PROFILES.
'use strict';

const fs = require('fs');
const path = require('path');
const {Worker, isMainThread, threadId} = require('worker_threads');
const session = new (require('inspector').Session)();
const folder = process.env.REGRESS_CPU_PROFILES;
const markOf = (worker) => path.join(folder, `${process.pid}.${worker}.unsaved`);

function save() {
  session.post('Profiler.stop', (error, result) => {
    if (error) return;
    // Its times are those of the monotonic clock.
    const origin = 1000 * (performance.timeOrigin + performance.now()) - Number(process.hrtime.bigint() / 1000n);
    const thread = path.basename(fs.readlinkSync('/proc/thread-self'));
    const file = path.join(folder, thread);
    fs.writeFileSync(file, JSON.stringify({...result.profile, origin}));
    fs.renameSync(file, `${file}.cpuprofile`);
  });
  fs.rmSync(markOf(threadId), {force: true});
}

// A worker that is stopped from outside gets no exit event. The inspector can interrupt it first, even in a loop.
const workers = new Map();
function haveSaved(worker) {
  if (!workers.has(worker) || !fs.existsSync(markOf(worker))) return;
  const expression = 'process[Symbol.for("regress.save")]()';
  session.post('NodeWorker.sendMessageToWorker', {
    sessionId: workers.get(worker),
    message: JSON.stringify({id: 1, method: 'Runtime.evaluate', params: {expression}}),
  });
  const pause = new Int32Array(new SharedArrayBuffer(4));
  for (let left = 1000; left > 0 && fs.existsSync(markOf(worker)); left--) Atomics.wait(pause, 0, 0, 1);
}

function saveAll() {
  save();
  for (const worker of workers.keys()) haveSaved(worker);
}

session.connect();
session.post('Profiler.enable');
session.post('Profiler.setSamplingInterval', {interval: 1000});
session.post('Profiler.start');
process.on('exit', saveAll);

if (isMainThread) {
  session.on('NodeWorker.attachedToWorker', ({params}) =>
    workers.set(Number(params.workerInfo.workerId), params.sessionId));
  session.post('NodeWorker.enable', {waitForDebuggerOnStart: false});
  const terminate = Worker.prototype.terminate;
  Worker.prototype.terminate = function(...rest) {
    haveSaved(this.threadId);
    return terminate.apply(this, rest);
  };
} else {
  process[Symbol.for('regress.save')] = save;
  fs.writeFileSync(markOf(threadId), '');
}

// That is how a server ends. Without a listener of the program's own, the signal must still end it.
process.once('SIGTERM', () => {
  saveAll();
  if (process.listenerCount('SIGTERM') === 0) process.kill(process.pid, 'SIGTERM');
});
