// Writes PREFIX-baseline.heapsnapshot and PREFIX-final.heapsnapshot from one page: an application's
// records, views and DOM as the standing heap, then a planted leak.
// Usage: node chrome_snapshots.mjs PREFIX ROWS
import { closeSync, openSync, writeSync } from 'node:fs';
import puppeteer from 'puppeteer-core';

const [prefix, rows] = process.argv.slice(2);

function build(count, attached) {
  class View {
    constructor(record, parent) {
      this.record = record;
      this.parent = parent;
      this.children = [];
      this.render = () => `${record.title} ${this.children.length}`;
      parent?.children.push(this);
    }
  }
  window.records ??= new Map();
  window.views ??= [];
  window.states ??= new WeakMap();
  const table = document.createElement('div');
  table.hidden = true;
  for (let made = 0; made < count; made++) {
    const id = window.records.size;
    const related = window.records.get(Math.floor(Math.random() * id));
    const record = { id, title: `Order ${id} é`, tags: [`tag-${id % 97}`, id + 0.5], related };
    window.records.set(id, record);
    const view = new View(record, window.views[id >> 3]);
    window.views.push(view);
    if (id % 4 !== 0) continue;
    view.element = table.appendChild(document.createElement('p'));
    view.element.textContent = record.title;
    view.element.addEventListener('click', view.render);
    window.states.set(view.element, { selected: false, view });
  }
  if (attached) document.body.append(table);
}

const browser = await puppeteer.launch({ executablePath: `${import.meta.dirname}/chromium.sh`, protocolTimeout: 900_000 });
try {
  const page = await browser.newPage();
  const session = await page.createCDPSession();
  for (const [name, count, attached] of [['baseline', Number(rows), true], ['final', 2000, false]]) {
    await page.evaluate(build, count, attached);
    const file = openSync(`${prefix}-${name}.heapsnapshot`, 'w');
    session.removeAllListeners('HeapProfiler.addHeapSnapshotChunk');
    session.on('HeapProfiler.addHeapSnapshotChunk', ({ chunk }) => writeSync(file, chunk));
    await session.send('HeapProfiler.takeHeapSnapshot');
    closeSync(file);
  }
} finally {
  await browser.close();
}
