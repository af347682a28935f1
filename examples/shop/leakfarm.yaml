project: shop
serve: {dir: public}
flows:
  # Clean: the panel takes its listeners with it when it closes.
  - name: detail-panel
    url: /orders
    steps:
      - click: "#orders tbody tr"
      - wait_for: "#panel"
      - click: "#close"
      - wait_gone: "#panel"

  # Leaks: the chart never removes its resize listener. See public/sales.js.
  - name: sales-chart
    url: /orders
    steps:
      - click: "a[href='/sales']"
      - wait_for: "#chart"
      - click: "a[href='/orders']"
      - wait_for: "#orders"
