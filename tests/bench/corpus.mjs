// The pages in tests/corpus, and the flow that they share.
import { once } from 'node:events';
import { createReadStream, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { extname, join } from 'node:path';
import { leakfarm, root, run, scratch } from './harness.mjs';

export const PAGES = ['alpine-nested-templates', 'pickr-document-listeners', 'shoelace-tooltip', 'vue-stale-keys'];
export const STEPS = [{ click: '#open' }, { wait_for: '#panel' }, { click: '#close' }, { wait_gone: '#panel' }];
const TYPES = { '.html': 'text/html', '.js': 'text/javascript', '.css': 'text/css' };

export async function serveCorpus() {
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

// Runs a leakfarm command on the page at `url`.
export function ours(command, url, { code = 0, budget } = {}) {
  const budgets = join(scratch, 'leakfarm.budgets.yaml');
  writeFileSync(join(scratch, 'leakfarm.yaml'), JSON.stringify({ flows: [{ name: 'a', url, steps: STEPS }] }));
  rmSync(budgets, { force: true });
  if (budget) writeFileSync(budgets, `flows: {a: {pr: {js_heap_bytes: ${budget}}}}`);
  return run([leakfarm, command], { code });
}
