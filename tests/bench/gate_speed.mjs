// The gate beside its peers: whole processes with default settings, on the same pages.
import { once } from 'node:events';
import { createReadStream, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { extname, join } from 'node:path';
import { PAGES, STEPS } from './corpus.mjs';
import { here, leakfarm, race, report, reportRatio, root, run, scratch } from './harness.mjs';

const TYPES = { '.html': 'text/html', '.js': 'text/javascript', '.css': 'text/css' };

async function serveCorpus() {
  const server = createServer((request, response) => {
    const { pathname } = new URL(request.url, 'http://localhost');
    response.setHeader('content-type', TYPES[extname(pathname)] ?? 'text/plain');
    createReadStream(join(root, 'tests/corpus', pathname))
      .on('error', () => response.writeHead(404).end())
      .pipe(response);
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}

function ours(command, url, { code = 0, budget } = {}) {
  const budgets = join(scratch, 'leakfarm.budgets.yaml');
  writeFileSync(join(scratch, 'leakfarm.yaml'), JSON.stringify({ flows: [{ name: 'a', url, steps: STEPS }] }));
  rmSync(budgets, { force: true });
  if (budget) writeFileSync(budgets, `flows: {a: {pr: {js_heap_bytes: ${budget}}}}`);
  return run([leakfarm, command], { code });
}

const fuite = (url) =>
  run([join(here, 'node_modules/.bin/fuite'), url, '-s', join(here, 'fuite_scenario.mjs')], {
    env: { PUPPETEER_EXECUTABLE_PATH: join(here, 'chromium.sh') },
  });

export default async function gateSpeed() {
  const site = await serveCorpus();
  let peak = 0;
  for (const page of PAGES) {
    const [clean, leaky] = ['fixed', 'leaky'].map((build) => `${site}/${page}.html?build=${build}`);
    const results = await race({
      check: () => ours('check', clean),
      calibrate: () => ours('calibrate', clean),
      leak: () => ours('check', leaky, { code: 1 }),
      confirmed: () => ours('check', leaky, { code: 1, budget: 32 }),
      gate: () => run(['node', join(here, 'puppeteer_gate.mjs'), clean, '10']),
      fuite: () => fuite(clean),
      fuiteLeak: () => fuite(leaky),
    });
    const time = (name) => results[name].seconds;
    const name = page.split('-')[0];
    reportRatio(`${name}: clean check / Puppeteer gate`, time('check'), time('gate'), 4);
    reportRatio(`${name}: clean check / fuite`, time('check'), time('fuite'), 4);
    reportRatio(`${name}: calibrate / five Puppeteer gates`, time('calibrate'), 5 * time('gate'), 5);
    reportRatio(`${name}: a leak's verdict / fuite`, time('leak'), time('fuiteLeak'), 0.5);
    reportRatio(`${name}: over budget, confirmed by five runs / fuite`, time('confirmed'), time('fuiteLeak'));
    peak = Math.max(peak, results.calibrate.peakBytes, results.confirmed.peakBytes);
  }
  report('CLI, coordinator and agent: peak memory', `${(peak / 1e6).toFixed(0)} MB, under 100 MB`, peak < 100e6);
}
