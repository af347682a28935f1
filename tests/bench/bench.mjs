// `./dev bench [NAME...]`. Exits with 1 if a target is missed.
import { cpus } from 'node:os';
import accuracy from './accuracy.mjs';
import gate from './gate_speed.mjs';
import scale from './heap_scale.mjs';
import heap from './heap_speed.mjs';
import report from './report_speed.mjs';

const benchmarks = { gate, accuracy, heap, scale, report };
const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(benchmarks);
if (!names.every((name) => name in benchmarks)) {
  console.error(`The benchmarks are ${Object.keys(benchmarks).join(', ')}.`);
  process.exit(2);
}
console.log(`${cpus().length} cores of ${cpus()[0].model}, Node ${process.versions.node}`);
for (const name of names) {
  console.log(`\n${name}`);
  await benchmarks[name]();
}
