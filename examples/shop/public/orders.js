/** @import {Order} from './app.js' */

/** @param {HTMLElement} parent @param {Order} order */
function openPanel(parent, order) {
  if (document.getElementById('panel')) return;
  const panel = document.createElement('aside');
  panel.id = 'panel';
  panel.innerHTML = '<h2></h2><p></p><button id="close">Close</button>';
  const [title, summary, button] = panel.children;
  title.textContent = `Order ${order.id}`;
  summary.textContent = `${order.quantity} × ${order.item}`;

  const open = new AbortController();
  const close = () => {
    open.abort();
    panel.remove();
  };
  button.addEventListener('click', close);
  addEventListener('keydown', (event) => event.key === 'Escape' && close(), { signal: open.signal });
  parent.append(panel);
}

/** @param {HTMLElement} parent @param {Order[]} orders */
export function showOrders(parent, orders) {
  const table = document.createElement('table');
  table.id = 'orders';
  table.createTHead().innerHTML = '<tr><th>Order<th>Item<th>Total';
  const body = table.createTBody();
  for (const order of orders) {
    const row = body.insertRow();
    for (const text of [`${order.id}`, order.item, (order.quantity * order.price).toFixed(2)]) {
      row.insertCell().textContent = text;
    }
    row.addEventListener('click', () => openPanel(parent, order));
  }
  parent.append(table);
}
