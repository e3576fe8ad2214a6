// Starts V8's profiler in a program that knows nothing of it. regress has Node.js require this file in profiled runs.
// Each thread leaves THREAD.cpuprofile in $REGRESS_CPU_PROFILES.
'use strict';

const fs = require('fs');
const path = require('path');
const session = new (require('inspector').Session)();

function save() {
  session.post('Profiler.stop', (error, result) => {
    if (error) return;
    // Its times are those of the monotonic clock.
    const origin = 1000 * (performance.timeOrigin + performance.now()) - Number(process.hrtime.bigint() / 1000n);
    const thread = path.basename(fs.readlinkSync('/proc/thread-self'));
    const file = path.join(process.env.REGRESS_CPU_PROFILES, thread);
    fs.writeFileSync(file, JSON.stringify({...result.profile, origin}));
    fs.renameSync(file, `${file}.cpuprofile`);
  });
}

session.connect();
session.post('Profiler.enable');
session.post('Profiler.setSamplingInterval', {interval: 1000});
session.post('Profiler.start');
process.on('exit', save);

// That is how a server ends. Without a listener of the program's own, the signal must still end it.
process.once('SIGTERM', () => {
  save();
  if (process.listenerCount('SIGTERM') === 0) process.kill(process.pid, 'SIGTERM');
});
