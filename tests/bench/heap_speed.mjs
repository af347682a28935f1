// `heap summary` and `heap diff` beside @heap-snapshot/tool, on snapshots of about 50 and 300 MB.
import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { here, leakfarm, race, report, reportRatio, run, runMetered, scratch } from './harness.mjs';

const SOURCES = [
  ['Node', ['--expose-gc', join(here, 'node_snapshots.cjs')], [1, 9]],
  ['Chrome', [join(here, 'chrome_snapshots.mjs')], [38_000, 240_000]],
];

export default async function heapSpeed() {
  const libraries = join(process.env.PEER_SYSROOT, 'x86_64-conda-linux-gnu/sysroot/lib64');
  const peer = [
    join(libraries, 'ld-linux-x86-64.so.2'),
    ...['--library-path', `${libraries}:/usr/lib/x86_64-linux-gnu`],
    join(here, 'node_modules/@heap-snapshot/linux-x64/heap-snapshot'),
  ];
  const [baseline, final] = ['baseline', 'final'].map((name) => join(scratch, `heap-${name}.heapsnapshot`));
  for (const [source, generator, sizes] of SOURCES) {
    for (const size of sizes) {
      await run(['node', ...generator, 'heap', `${size}`]);
      const megabytes = (statSync(final).size / 1e6).toFixed(0);
      for (const [command, ...files] of [['summary', final], ['diff', baseline, final]]) {
        const { ours, theirs } = await race({
          ours: () => runMetered([leakfarm, 'heap', command, ...files]),
          theirs: () => runMetered([...peer, command, ...files.toReversed()]),
        });
        const what = `${source}, ${megabytes} MB: ${command}`;
        reportRatio(`${what}, speed`, ours.seconds, theirs.seconds, 4);
        const share = ours.peakBytes / theirs.peakBytes;
        const peaks = [ours, theirs].map(({ peakBytes }) => `${(peakBytes / 1e6).toFixed(0)} MB`).join(' against ');
        report(`${what}, memory`, `${(100 * share).toFixed(0)}% (${peaks}), at most 60%`, share <= 0.6);
      }
    }
  }
  for (const file of [baseline, final]) rmSync(file);
}
