// The pages in tests/corpus, and the flow that they share.
export const PAGES = ['alpine-nested-templates', 'pickr-document-listeners', 'shoelace-tooltip', 'vue-stale-keys'];
export const STEPS = [{ click: '#open' }, { wait_for: '#panel' }, { click: '#close' }, { wait_gone: '#panel' }];
