// The agent's hands and eyes in a page. It runs in an isolated world, so the page cannot see it,
// and it holds no node during a sample, which would read as a leak.

/**
 * What the agent needs to act on an element, or why it has to wait.
 * @typedef {{x: number, y: number} | {key: string} | {waiting: string} | {}} Readiness
 */

/* exported driver */
var driver = (() => {
  const PRESS_EVENTS = ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click', 'dblclick'];
  const AUDITED_EVENTS = [...PRESS_EVENTS, 'pointermove', 'keydown', 'input', 'change'];
  const KEYFRAME_KEYS_THAT_MOVE_NOTHING =
    /^(offset|computedOffset|easing|composite|opacity|visibility|filter|fill|stroke)$|color|shadow|^outline|^background/i;

  /**
   * The input that the agent is about to send, and whether it arrived where it should.
   * @type {{element: Element | null, type: string, outcome: 'none' | 'hit' | 'missed'} | null}
   */
  let expected = null;
  let mutated = false;
  /** Whether the page was still changing in the last frame that we watched. */
  let restless = false;
  let lastBox = '';
  /** The `wait_gone` selectors that have matched nothing so far. @type {Set<string>} */
  const neverSeen = new Set();
  /** The `wait_for` selectors whose element stays empty. @type {Set<string>} */
  const markers = new Set();
  /** The fields that have been typed into since the last sample. @type {Set<Element>} */
  const edited = new Set();

  new MutationObserver(() => {
    mutated = true;
  }).observe(document, { subtree: true, childList: true, attributes: true, characterData: true });

  /** An element with its labels, a click on which is a click on it. @param {Element} element */
  function reachOf(element) {
    return [element, ...(/** @type {HTMLInputElement} */ (element).labels ?? [])];
  }

  /** @param {Event} event */
  function audit(event) {
    if (!expected || !event.isTrusted) return;
    if (expected.outcome === 'none' && event.type === expected.type) {
      const hit = !expected.element || reachOf(expected.element).some((target) => event.composedPath().includes(target));
      expected.outcome = hit ? 'hit' : 'missed';
    }
    // The page changed after we aimed. Swallow the click, so that the agent can try again.
    if (expected.outcome === 'missed' && PRESS_EVENTS.includes(event.type)) {
      event.preventDefault();
      event.stopImmediatePropagation();
    }
  }
  for (const type of AUDITED_EVENTS) addEventListener(type, audit, true);
  addEventListener('wheel', audit, { capture: true, passive: true });
  addEventListener(
    'input',
    (event) => event instanceof InputEvent && edited.add(/** @type {Element} */ (event.composedPath()[0])),
    true,
  );

  /** @param {string} type @param {Element | null} element */
  function expect(type, element) {
    expected = { element, type, outcome: 'none' };
  }

  /** Whether it takes up room, itself or through a child. @param {Element} element @returns {boolean} */
  function hasSize(element) {
    const style = getComputedStyle(element);
    if (style.display !== 'contents') {
      if (!element.checkVisibility({ visibilityProperty: true })) return false;
      const { width, height } = element.getBoundingClientRect();
      if (width > 0 && height > 0) return true;
      if (style.overflow !== 'visible') return false;
    }
    return [...element.children, ...(element.shadowRoot?.children ?? [])].some(hasSize);
  }

  /** Whether it has faded out, or slid to where no scrolling reaches. @param {Element} element */
  function isPutAway(element) {
    const { display, position } = getComputedStyle(element);
    if (display === 'contents') return false;
    if (!element.checkVisibility({ opacityProperty: true })) return true;
    const { left, top, right, bottom, width, height } = element.getBoundingClientRect();
    const outside = right <= 0 || bottom <= 0 || left >= innerWidth || top >= innerHeight;
    return position === 'fixed' && width > 0 && height > 0 && outside;
  }

  /** @param {string} selector */
  function anyVisible(selector) {
    /** @param {Element} element */
    const isVisible = (element) =>
      hasSize(element) || (markers.has(selector) && element.checkVisibility({ visibilityProperty: true }));
    return [...document.querySelectorAll(selector)].some((element) => isVisible(element) && !isPutAway(element));
  }

  /** @param {string} selector @returns {Readiness} */
  function absence(selector) {
    return { waiting: document.querySelector(selector) ? 'stayed hidden' : 'did not appear' };
  }

  /** @param {Element} element */
  function describe(element) {
    const classes = [...element.classList].slice(0, 2).map((name) => `.${name}`);
    return `<${element.localName}${element.id ? `#${element.id}` : classes.join('')}>`;
  }

  /**
   * Hands the first visible match to `use`.
   * @param {string} selector
   * @param {(element: Element) => Readiness} use
   * @returns {Readiness}
   */
  function withElement(selector, use) {
    // A transparent one will do: styled checkboxes are made of those.
    const element = [...document.querySelectorAll(selector)].find(hasSize);
    return element ? use(element) : absence(selector);
  }

  /** @param {Element} element */
  function isDisabled(element) {
    return element.matches(':disabled') || !!element.closest('[aria-disabled=true], button:disabled');
  }

  /** @param {Element} element */
  function isMoving(element) {
    const effects = document
      .getAnimations()
      .filter((animation) => animation.playState === 'running')
      .map((animation) => /** @type {KeyframeEffect} */ (animation.effect))
      .filter((effect) => !effect.pseudoElement && effect.target?.contains(element))
      .filter((effect) =>
        effect
          .getKeyframes()
          .some((frame) => Object.keys(frame).some((key) => !KEYFRAME_KEYS_THAT_MOVE_NOTHING.test(key))),
      );
    // A button that pulses for ever is still meant to be clicked.
    if (effects.length) return effects.some((effect) => effect.getTiming().iterations !== Infinity);
    if (!mutated && !restless) return false;
    // Scripts are changing the page, so the box has to be the same in two frames.
    const previous = lastBox;
    lastBox = JSON.stringify(element.getBoundingClientRect());
    return lastBox !== previous;
  }

  /**
   * A point in the viewport at which the mouse reaches `element`, or what is in the way.
   * @param {Element} element
   * @returns {Readiness}
   */
  function pointOn(element) {
    let waiting = 'stayed without size, or outside the viewport,';
    for (const box of element.getClientRects()) {
      const left = Math.max(box.left, 0);
      const top = Math.max(box.top, 0);
      const width = Math.min(box.right, innerWidth) - left;
      const height = Math.min(box.bottom, innerHeight) - top;
      if (width <= 0 || height <= 0) continue;
      const point = { x: left + width / 2, y: top + height / 2 };
      const topmost = document.elementFromPoint(point.x, point.y);
      if (reachOf(element).some((target) => target.contains(topmost))) return point;
      if (topmost) waiting = `stayed covered by ${describe(topmost)}`;
    }
    return { waiting };
  }

  /** @param {Element} element */
  function scrollTo(element) {
    element.scrollIntoView({ block: 'center', inline: 'center', behavior: 'instant' });
  }

  /** @param {HTMLElement} element @returns {Readiness | null} Why it has no focus. */
  function focus(element) {
    if (isDisabled(element)) return { waiting: 'stayed disabled' };
    element.focus();
    const active = document.activeElement;
    const focused = active === element || (element.isContentEditable && active?.contains(element));
    return focused ? null : { waiting: 'did not take the focus' };
  }

  return {
    /**
     * Where frames come on demand, the page is idle only in what is left of one that it took part
     * in. Without this, a `requestIdleCallback` that just missed its turn would never get another.
     */
    joinEveryFrame: function join() {
      requestAnimationFrame(join);
    },

    /** Resolves in the next frame. */
    frame: () => new Promise((resolve) => requestAnimationFrame(() => resolve(null))),

    /** Lets the page's pending tasks run, and tells whether it changed since it was last asked. */
    async changed() {
      await new Promise((resolve) => {
        // A page that is never idle must not hold the run up.
        const timer = setTimeout(resolve, 50);
        scheduler.postTask(() => resolve(clearTimeout(timer)), { priority: 'background' });
      });
      for (const selector of neverSeen) {
        if (document.querySelector(selector)) neverSeen.delete(selector);
      }
      restless = mutated;
      mutated = false;
      return restless;
    },

    /** @param {string} reference */
    resolve: (reference) => new URL(reference, location.href).href,

    /** @param {string} selector @returns {Readiness} */
    shown: (selector) => (anyVisible(selector) ? {} : absence(selector)),

    /**
     * From now on, counts the selector's matches as visible even without a size. Tells whether any is.
     * @param {string} selector
     */
    acceptMarker(selector) {
      markers.add(selector);
      return anyVisible(selector);
    },

    /** @param {string} selector @returns {Readiness} */
    gone: (selector) => (anyVisible(selector) ? { waiting: 'did not go away' } : {}),

    /** @param {string} selector @returns {Readiness} */
    reveal: (selector) => withElement(selector, (element) => (scrollTo(element), {})),

    /**
     * Where to send a mouse event for the element, or for the page if the selector is empty.
     * @param {string} selector
     * @param {string} type The first event that has to reach it.
     * @returns {Readiness}
     */
    aim(selector, type) {
      if (!selector) {
        expect(type, null);
        return { x: innerWidth / 2, y: innerHeight / 2 };
      }
      return withElement(selector, (element) => {
        if (type === 'pointerdown' && isDisabled(element)) return { waiting: 'stayed disabled' };
        if (isMoving(element)) return { waiting: 'kept moving' };
        let point = pointOn(element);
        if ('waiting' in point) {
          scrollTo(element);
          point = pointOn(element);
        }
        // Events inside a frame never reach this window, so they cannot be audited.
        if ('x' in point && !(element instanceof HTMLIFrameElement)) expect(type, element);
        return point;
      });
    },

    /** Expects a key press wherever the focus is. @returns {Readiness} */
    awaitKey() {
      if (!(document.activeElement instanceof HTMLIFrameElement)) expect('keydown', null);
      return {};
    },

    /**
     * Focuses a text field and selects its content, so that typing replaces it.
     * @param {string} selector
     * @param {boolean} clearing Whether nothing will be typed.
     * @returns {Readiness}
     */
    edit: (selector, clearing) =>
      withElement(selector, (element) => {
        const isField = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
        const host = /** @type {HTMLElement} */ (element);
        if (!isField && !host.isContentEditable) throw `${describe(element)} is not a text field`;
        if (isField && element.readOnly) return { waiting: 'stayed read-only' };
        // A date or time field starts at its first part only when it gets the focus anew.
        if (isField && /^(date|time|month|week)/.test(element.type)) element.blur();
        const refusal = focus(host);
        if (refusal) return refusal;
        if (isField) element.select();
        else getSelection()?.selectAllChildren(element);
        // Rich text editors apply keys themselves, and an empty field has nothing to clear.
        if (isField && (element.value || !clearing)) expect('input', element);
        else expect('keydown', null);
        return {};
      }),

    /**
     * Puts a <select> silently next to an option, and returns the arrow key that moves onto it.
     * The page then gets one trusted `change`, which it cannot get from the option's popup.
     * @param {string} selector
     * @param {string} wanted An option's value or label.
     * @returns {Readiness}
     */
    choose: (selector, wanted) =>
      withElement(selector, (element) => {
        if (!(element instanceof HTMLSelectElement)) throw `${describe(element)} is not a <select>`;
        const options = [...element.options].filter(
          (option) => !option.matches(':disabled') && getComputedStyle(option).display !== 'none',
        );
        let position = options.findIndex((option) => option.value === wanted);
        if (position < 0) position = options.findIndex((option) => option.label === wanted);
        if (position < 0) return { waiting: `did not offer "${wanted}"` };
        const refusal = focus(element);
        if (refusal) return refusal;
        const neighbour = options[position - 1] ?? options[1];
        element.selectedIndex = neighbour?.index ?? -1;
        expect('change', element);
        return { key: position === 0 && neighbour ? 'ArrowUp' : 'ArrowDown' };
      }),

    /** Whether the input that was just sent arrived. Starts the stretch for `changed`. */
    outcome() {
      const outcome = expected?.outcome ?? 'hit';
      expected = null;
      mutated = false;
      lastBox = '';
      return outcome;
    },

    /**
     * Chrome keeps the last 1,000 edits for undo, with the text nodes that they replaced. It drops
     * a field's edits when the field moves, so this moves each to where it is, keeping its state.
     * @returns {boolean} Whether the page needs a frame before it is sampled.
     */
    prepareSample() {
      for (const field of edited) {
        if (field.isConnected) field.parentNode?.moveBefore(field, field.nextSibling);
      }
      const changed = mutated || restless || edited.size > 0;
      edited.clear();
      return changed;
    },

    /** @param {string[]} selectors */
    watch(selectors) {
      for (const selector of selectors) {
        try {
          if (!document.querySelector(selector)) neverSeen.add(selector);
        } catch {
          // The step that uses the selector reports it, with its line.
        }
      }
    },

    neverSeen: () => [...neverSeen],
  };
})();
