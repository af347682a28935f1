// Watches a holder in the page's own world, to learn which statement adds to it. This changes the
// page's prototypes, so it runs only after the last snapshot.

/**
 * A place in a script, and where its function begins. Lines and columns count from 1.
 * @typedef {{file: string, line: number, column: number, function: string,
 *            startLine: number, startColumn: number}} Frame
 */

/* exported watch */
/**
 * @param {string} kind A Finding.Kind.
 * @param {string} name The property, for KIND_VARIABLE.
 * @param {any} holder
 * @param {any} item One of the leaked objects.
 * @returns {() => Frame[]} The commonest stack among the additions that have stayed.
 */
function watch(kind, name, holder, item) {
  const ADDITIONS_AT_MOST = 2000;
  /** @type {{stack: string, stays: () => boolean}[]} */
  const additions = [];

  /** @param {() => boolean} stays */
  function record(stays = () => true) {
    if (additions.length >= ADDITIONS_AT_MOST) return;
    const errors = /** @type {any} */ (Error);
    const { prepareStackTrace, stackTraceLimit } = errors;
    errors.stackTraceLimit = 30;
    /** @param {Error} _ @param {any[]} sites */
    errors.prepareStackTrace = (_, sites) =>
      sites
        .filter((site) => site.getFileName())
        .map((site) => ({
          file: site.getFileName(),
          line: site.getLineNumber(),
          column: site.getColumnNumber(),
          function: site.getFunctionName() ?? '',
          startLine: site.getEnclosingLineNumber(),
          startColumn: site.getEnclosingColumnNumber(),
        }));
    additions.push({ stack: JSON.stringify(new Error().stack), stays });
    Object.assign(errors, { prepareStackTrace, stackTraceLimit });
  }

  /**
   * @param {any} owner
   * @param {string[]} methods
   * @param {(self: any, values: any[]) => unknown} before
   */
  function spyOn(owner, methods, before) {
    for (const method of methods) {
      owner[method] = new Proxy(owner[method], {
        apply: (original, self, values) => (before(self, values), Reflect.apply(original, self, values)),
      });
    }
  }

  /** @param {any} handler */
  const isLikeItem = (handler) => handler?.name === item?.name && String(handler) === String(item);

  if (kind === 'KIND_LISTENERS') {
    spyOn(EventTarget.prototype, ['addEventListener'], (_, [, handler]) => isLikeItem(handler) && record());
  } else if (kind === 'KIND_TIMERS') {
    spyOn(globalThis, ['setTimeout', 'setInterval'], (_, [handler]) => isLikeItem(handler) && record());
  } else if (kind === 'KIND_DOCUMENT') {
    /** @param {any} parent @param {any[]} values */
    const inserting = (parent, [node]) =>
      (parent === item?.parentNode || parent === holder) && record(() => node?.isConnected ?? true);
    spyOn(Node.prototype, ['appendChild', 'insertBefore'], inserting);
    spyOn(Element.prototype, ['append', 'prepend', 'insertAdjacentHTML'], inserting);
  } else if (kind === 'KIND_VARIABLE') {
    let value = holder[name];
    if (Object.getOwnPropertyDescriptor(holder, name)?.writable) {
      Reflect.defineProperty(holder, name, {
        get: () => value,
        set(next) {
          record();
          value = next;
        },
      });
    }
  } else if ([Map, Set, WeakMap, WeakSet].some((type) => holder instanceof type)) {
    /** @param {any} self @param {any[]} values */
    const adding = (self, [key]) => self === holder && !holder.has(key) && record(() => holder.has(key));
    for (const type of [Map, WeakMap]) spyOn(type.prototype, ['set'], adding);
    for (const type of [Set, WeakSet]) spyOn(type.prototype, ['add'], adding);
  } else {
    // Setting an index or key that an object lacks goes up its prototypes, from `push` too.
    const trap = new Proxy(Object.create(Object.getPrototypeOf(holder)), {
      set(prototype, key, value, self) {
        if (self === holder) record(() => Object.values(holder).includes(value));
        return Reflect.set(prototype, key, value, self);
      },
    });
    Reflect.setPrototypeOf(holder, trap);
  }

  return () => {
    /** @type {Record<string, number>} */
    const counts = {};
    for (const { stack, stays } of additions) counts[stack] = (counts[stack] ?? 0) + Number(stays());
    const [commonest] = Object.entries(counts).sort((a, b) => b[1] - a[1]);
    return commonest?.[1] ? JSON.parse(commonest[0]) : [];
  };
}
