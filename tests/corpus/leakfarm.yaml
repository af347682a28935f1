# Real leaks in published packages, each beside its fix. See README.md.
project: corpus
serve: {dir: .}
x-steps: &steps
  - click: "#open"
  - wait_for: "#panel"
  - click: "#close"
  - wait_gone: "#panel"
flows:
  - {name: alpine-leaky, url: "/alpine-nested-templates.html?build=leaky", steps: *steps}
  - {name: alpine-fixed, url: "/alpine-nested-templates.html?build=fixed", steps: *steps}
  - {name: pickr-leaky, url: "/pickr-document-listeners.html?build=leaky", steps: *steps}
  - {name: pickr-fixed, url: "/pickr-document-listeners.html?build=fixed", steps: *steps}
  - {name: shoelace-leaky, url: "/shoelace-tooltip.html?build=leaky", steps: *steps}
  - {name: shoelace-fixed, url: "/shoelace-tooltip.html?build=fixed", steps: *steps}
  - {name: vue-leaky, url: "/vue-stale-keys.html?build=leaky", steps: *steps}
  - {name: vue-fixed, url: "/vue-stale-keys.html?build=fixed", steps: *steps}
