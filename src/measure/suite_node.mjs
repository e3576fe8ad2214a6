// Loaded into each Node process of a live suite. It leaves out the benchmarks that are not wanted, and notes the
// results of the others, whatever the script itself prints. suite_driver.hpp describes the variables.
import {appendFileSync, existsSync, readFileSync} from 'node:fs';
import {createRequire} from 'node:module';
import {basename, join, resolve} from 'node:path';
import {pathToFileURL} from 'node:url';

const {REGRESS_HARNESS: harness, REGRESS_HARNESS_ONLY: only, REGRESS_HARNESS_RESULTS: resultFile} = process.env;
const wanted = only ? new Set(JSON.parse(only)) : null;
const seconds = process.env.REGRESS_HARNESS_TIME ? Number(process.env.REGRESS_HARNESS_TIME) : null;
if (seconds !== null && !(seconds > 0)) {
  console.error(`REGRESS_HARNESS_TIME: '${process.env.REGRESS_HARNESS_TIME}' is no time; give seconds, such as 0.1`);
  process.exit(2);
}
const script = resolve(process.argv[1] ?? 'script');
const groups = new WeakMap();
const results = new Map();

function note(task, error, samples) {
  const outcome = error || !samples.length ? {error: String(error?.message ?? 'it has no time')} : {samples};
  const scope = `${basename(script)} ${groups.get(task) ?? ''}`.trim();
  results.set(task, {name: nameOf(task), scope, metric: 'wall', unit: 's', ...outcome});
}

function nameOf(task) {
  return String(task.name ?? 'unnamed');
}

function wrap(prototype, methods, wrapper) {
  for (const method of methods) {
    const original = prototype[method];
    if (!original) continue;
    prototype[method] = function (...values) {
      return wrapper(this, () => original.apply(this, values), values);
    };
  }
}

function followTinybench({Bench, Task}) {
  wrap(Bench.prototype, ['run', 'runSync', 'runConcurrently', 'warmup', 'warmupConcurrently'], (bench, proceed) => {
    for (const task of bench.tasks) {
      groups.set(task, bench.name);
      if (wanted && !wanted.has(task.name)) bench.remove(task.name);
    }
    if (seconds) {
      const options = bench.opts ?? bench;
      const limits = {time: 1000 * seconds, warmupTime: 500 * seconds, iterations: 5, warmupIterations: 2};
      for (const [name, most] of Object.entries(limits)) options[name] = Math.min(options[name], most);
    }
    return proceed();
  });
  wrap(Task.prototype, ['run', 'runSync'], (task, proceed) => {
    const noted = (value) => {
      // Not the median: each sample is one call, and a quick call takes a few ticks of the clock.
      const mean = (task.result?.latency ?? task.result)?.mean;
      note(task, task.result?.error, mean === undefined ? [] : [mean / 1000]);
      return value;
    };
    const ran = proceed();
    return ran instanceof Promise ? ran.then(noted) : noted(ran);
  });
}

function followBenchmarkJs(Benchmark) {
  wrap(Benchmark.Suite.prototype, ['run'], (suite, proceed) => {
    for (let at = suite.length; at-- > 0;) {
      groups.set(suite[at], suite.name);
      if (wanted && !wanted.has(nameOf(suite[at]))) suite.splice(at, 1);
    }
    return proceed();
  });
  // Each sample is taken by a clone, which names its original.
  wrap(Benchmark.prototype, ['run'], (bench, proceed) => {
    if (seconds && !bench._original) {
      // A run starts by going back to the options.
      bench.options.maxTime = bench.maxTime = Math.min(bench.maxTime, seconds);
      bench.options.minTime = bench.minTime = Math.min(bench.minTime || Infinity, seconds / 5);
    }
    return proceed();
  });
  wrap(Benchmark.prototype, ['emit'], (bench, proceed, [event]) => {
    if ((event?.type ?? event) === 'complete' && !bench._original) note(bench, bench.error, bench.stats.sample);
    return proceed();
  });
}

// The files that `import` and `require` would load for the package, from the script or from the current folder.
function entriesOf(name) {
  const entries = new Set();
  for (const start of [script, resolve('script')]) {
    const folders = createRequire(start).resolve.paths(name).map((modules) => join(modules, name));
    const folder = folders.find((each) => existsSync(join(each, 'package.json')));
    if (!folder) continue;
    const manifest = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    for (const file of [manifest.main, manifest.module]) if (file) entries.add(join(folder, file));
  }
  return entries;
}

const followed = new Set();
for (const file of entriesOf(harness === 'tinybench' ? 'tinybench' : 'benchmark')) {
  const loaded = await import(pathToFileURL(file));
  const library = loaded.default ?? loaded;
  if (followed.has(library)) continue;
  followed.add(library);
  (harness === 'tinybench' ? followTinybench : followBenchmarkJs)(library);
}

process.on('exit', () => {
  if (results.size === 0) return;
  appendFileSync(resultFile, JSON.stringify({driver_version: 1, harness, benchmarks: [...results.values()]}) + '\n');
});
