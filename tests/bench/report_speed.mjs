// From the command to a full report of a leaking page, beside memlab.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PAGES, ours, serveCorpus } from './corpus.mjs';
import { here, race, reportRatio, run, scratch } from './harness.mjs';

function memlab(url) {
  writeFileSync(
    join(scratch, 'scenario.cjs'),
    `module.exports = {
       url: () => ${JSON.stringify(url)},
       action: (page) => page.click('#open'),
       back: (page) => page.click('#close'),
     };`,
  );
  const flags = ['--scenario', 'scenario.cjs', '--chromium-binary', join(here, 'chromium.sh')];
  // Its own first line passes these flags in a way that makes Linux's env loop for ever.
  const node = ['node', '--expose-gc', '--max-old-space-size=4096'];
  return run([...node, join(here, 'node_modules/.bin/memlab'), 'run', ...flags], { env: { TMPDIR: scratch } });
}

export default async function reportSpeed() {
  const site = await serveCorpus();
  for (const page of PAGES) {
    const url = `${site}/${page}.html?build=leaky`;
    const times = await race({ ours: () => ours('check', url, { code: 1 }), memlab: () => memlab(url) }, 1);
    reportRatio(`${page.split('-')[0]}: full report / memlab`, times.ours.seconds, times.memlab.seconds, 5);
  }
}
