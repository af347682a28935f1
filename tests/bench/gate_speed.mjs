// The gate beside its peers: whole processes with default settings, on the same pages.
import { join } from 'node:path';
import { PAGES, ours, serveCorpus } from './corpus.mjs';
import { here, race, report, reportRatio, run } from './harness.mjs';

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
    }, 3);
    const time = (name) => results[name].seconds;
    const name = page.split('-')[0];
    reportRatio(`${name}: clean check / Puppeteer gate`, time('check'), time('gate'), 4);
    reportRatio(`${name}: clean check / fuite`, time('check'), time('fuite'), 4);
    reportRatio(`${name}: calibrate / five Puppeteer gates`, time('calibrate'), 5 * time('gate'), 5);
    reportRatio(`${name}: a leak's verdict and report / fuite`, time('leak'), time('fuiteLeak'), 0.5);
    reportRatio(`${name}: the same over a budget, confirmed / fuite`, time('confirmed'), time('fuiteLeak'));
    peak = Math.max(peak, results.calibrate.peakBytes, results.confirmed.peakBytes);
  }
  report('CLI, coordinator and agent: peak memory', `${(peak / 1e6).toFixed(0)} MB, under 100 MB`, peak < 100e6);
}
