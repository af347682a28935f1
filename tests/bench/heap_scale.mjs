// Time and memory for each byte of a snapshot, as it grows to 2 GB, and as a list grows deep.
import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { here, leakfarm, race, report, run, runMetered, scratch } from './harness.mjs';

// The list's far end holds objects that the near end holds too, the worst case for dominators.
const list = (links) => [
  '-e',
  `const shared = Array.from({ length: ${links / 10} }, () => ({}));
   globalThis.kept = { head: { far: [...shared] } };
   const extend = (count) => { while (count--) kept.head = { next: kept.head }; };
   extend(${links});
   kept.near = shared;
   v8.writeHeapSnapshot('heap-baseline.heapsnapshot');
   extend(${links / 10});
   v8.writeHeapSnapshot('heap-final.heapsnapshot');`,
];
const trees = (count) => ['--expose-gc', join(here, 'node_snapshots.cjs'), 'heap', `${count}`];

async function costsOf(generator) {
  await run(['node', '--max-old-space-size=16000', ...generator]);
  const [baseline, final] = ['baseline', 'final'].map((name) => join(scratch, `heap-${name}.heapsnapshot`));
  const bytes = statSync(final).size;
  const heap = (...words) => () => runMetered([leakfarm, 'heap', ...words]);
  const costs = await race(
    { summary: heap('summary', final), diff: heap('diff', baseline, final), retainers: heap('retainers', final) },
    3,
  );
  for (const file of [baseline, final]) rmSync(file);
  return { bytes, costs };
}

export default async function heapScale() {
  for (const [name, ...generators] of [
    ['syntax trees', trees(9), trees(60)],
    ['a list of 1 and of 5 million', list(1e6), list(5e6)],
  ]) {
    const small = await costsOf(generators[0]);
    const large = await costsOf(generators[1]);
    const factor = large.bytes / small.bytes;
    console.log(`       ${name}: ${(large.bytes / 1e6).toFixed(0)} MB is ${factor.toFixed(1)}x the size`);
    for (const [command, { seconds, peakBytes }] of Object.entries(large.costs)) {
      const time = seconds / small.costs[command].seconds;
      const memory = peakBytes / small.costs[command].peakBytes;
      const figures = `${seconds.toFixed(2)} s (${time.toFixed(1)}x), ${(peakBytes / 1e6).toFixed(0)} MB (${memory.toFixed(1)}x)`;
      report(`${name}: ${command}`, figures, Math.max(time, memory) <= 1.3 * factor);
    }
  }
}
