/** @import {Order} from './app.js' */

/** @param {HTMLElement} parent @param {Order[]} orders */
export function showSales(parent, orders) {
  const chart = document.createElement('div');
  chart.id = 'chart';
  const bars = orders.map((order) => ({
    total: order.quantity * order.price,
    element: chart.appendChild(document.createElement('div')),
  }));

  function layOut() {
    const highest = Math.max(...bars.map((bar) => bar.total));
    for (const { total, element } of bars) {
      element.style.width = `${parent.clientWidth / bars.length}px`;
      element.style.height = `${(100 * total) / highest}%`;
    }
  }
  // The leak: nothing removes this listener, so the window keeps every chart it has ever shown.
  addEventListener('resize', layOut);

  parent.append(chart);
  layOut();
}
