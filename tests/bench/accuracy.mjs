// Verdicts and figures over more runs than the tests have time for.
import { spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PAGES, STEPS } from './corpus.mjs';
import { leakfarm, report, root, run, scratch } from './harness.mjs';

// Each run as a flow of its own, so that each gets its own verdict.
async function measure(dir, url, steps, runs, profile = 'pr') {
  const flows = Array.from({ length: runs }, (_, index) => ({ name: `${index}`, url, steps }));
  writeFileSync(join(scratch, 'many.yaml'), JSON.stringify({ serve: { dir: join(root, dir) }, flows }));
  const { out } = await run([leakfarm, 'check', 'many.yaml', '--json', '--profile', profile], { code: 'any' });
  return JSON.parse(out).flows;
}

function expect(what, flows, verdict, [least, most] = [0, Infinity]) {
  const figures = flows.map((flow) => flow.metrics[0]?.per_iteration);
  const right = flows.filter((flow, i) => flow.verdict === verdict && figures[i] >= least && figures[i] <= most);
  const range = `${Math.min(...figures).toFixed(1)} to ${Math.max(...figures).toFixed(1)} B`;
  report(what, `${right.length} of ${flows.length} right, ${range}`, right.length === flows.length);
}

const corpus = (page, build, runs) => measure('tests/corpus', `/${page}.html?build=${build}`, STEPS, runs);
const planted = (query, runs, profile) =>
  measure('tests/fixtures', `/planted.html?case=${query}`, [{ click: '#go' }], runs, profile);
const around = (bytes) => [0.85 * bytes, 1.15 * bytes];

export default async function accuracy() {
  for (const page of PAGES) {
    expect(`${page}, leaky`, await corpus(page, 'leaky', 20), 'VERDICT_LEAK');
    expect(`${page}, fixed`, await corpus(page, 'fixed', 20), 'VERDICT_STABLE', [0, 16]);
  }
  expect('planted 64 B', await planted('steady&bytes=64', 20), 'VERDICT_LEAK', around(64));
  expect('planted 16 B, nightly', await planted('steady&bytes=16', 6, 'nightly'), 'VERDICT_LEAK', around(16));
  expect('7 KB every seventh', await planted('every&period=7&bytes=7008', 20), 'VERDICT_LEAK', around(1001));

  const spinner = spawn('timeout', ['900', 'sh', '-c', 'while :; do :; done']);
  try {
    const clean = [];
    for (const page of PAGES) clean.push(...(await corpus(page, 'fixed', 25)));
    for (const name of ['polling', 'fetching', 'logged', 'weak']) {
      clean.push(...(await planted(`${name}&bytes=1000`, 25)));
    }
    expect('eight clean pages, with a core kept busy', clean, 'VERDICT_STABLE', [0, 16]);
  } finally {
    spinner.kill();
  }
}
