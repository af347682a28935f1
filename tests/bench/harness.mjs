// What the benchmarks share: running programs, and reporting against a target.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';

export const here = import.meta.dirname;
export const root = resolve(here, '../..');
export const leakfarm = join(root, 'bazel-bin/cli/leakfarm');
export const scratch = mkdtempSync(join(tmpdir(), 'leakfarm-bench-'));
process.on('exit', () => rmSync(scratch, { recursive: true }));

// Times a whole process, and fails unless it exits with `code`. `peakBytes` leaves out its children.
export async function run([program, ...parameters], { code = 0, env = {} } = {}) {
  const start = performance.now();
  const child = spawn(program, parameters, {
    cwd: scratch,
    env: { ...process.env, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
    timeout: 600_000,
  });
  let peakBytes = 0;
  const watch = setInterval(() => {
    const status = child.exitCode === null ? readFileSync(`/proc/${child.pid}/status`, 'utf8') : '';
    peakBytes = Math.max(peakBytes, 1024 * (status.match(/VmHWM:\s*(\d+)/)?.[1] ?? 0));
  }, 20);
  const exit = once(child, 'exit').finally(() => clearInterval(watch));
  const [out, err, [actual]] = await Promise.all([text(child.stdout), text(child.stderr), exit]);
  if (code !== 'any' && actual !== code) {
    throw new Error(`${program} ${parameters.join(' ')} exited with ${actual}\n${out}${err}`);
  }
  return { seconds: (performance.now() - start) / 1000, out, peakBytes };
}

// The same with the exact peak, which polling would miss in a short run.
export async function runMetered(command) {
  const meter = join(scratch, 'peak');
  const result = await run(['/usr/bin/time', '--format=%M', `--output=${meter}`, ...command]);
  return { ...result, peakBytes: 1024 * readFileSync(meter, 'utf8') };
}

// The median of each contender's results. They take turns, so that a slow spell hits all alike.
export async function race(contenders, rounds = 5) {
  const results = Object.fromEntries(Object.keys(contenders).map((name) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    for (const [name, start] of Object.entries(contenders)) results[name].push(await start());
  }
  const median = (all) => all.sort((a, b) => a.seconds - b.seconds)[all.length >> 1];
  return Object.fromEntries(Object.entries(results).map(([name, all]) => [name, median(all)]));
}

export function report(what, figure, met = true) {
  console.log(`${met ? 'ok    ' : 'MISSED'} ${what.padEnd(58)} ${figure}`);
  if (!met) process.exitCode = 1;
}

export function reportRatio(what, ours, theirs, least) {
  const times = `${ours.toFixed(2)} s against ${theirs.toFixed(2)} s`;
  const target = least ? `, at least ${least}x` : '';
  report(what, `${(theirs / ours).toPrecision(2)}x (${times})${target}`, !least || theirs / ours >= least);
}
