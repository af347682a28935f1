import { showOrders } from './orders.js';
import { showSales } from './sales.js';

/** @typedef {{id: number, item: string, quantity: number, price: number}} Order */

/** @type {Order[]} */
const orders = await (await fetch('/orders.json')).json();
const main = /** @type {HTMLElement} */ (document.querySelector('main'));

function route() {
  const show = location.pathname === '/sales' ? showSales : showOrders;
  main.replaceChildren();
  show(main, orders);
}

for (const link of document.querySelectorAll('a')) {
  link.addEventListener('click', (event) => {
    event.preventDefault();
    history.pushState(null, '', link.href);
    route();
  });
}
addEventListener('popstate', route);
route();
