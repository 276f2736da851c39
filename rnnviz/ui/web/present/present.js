// Present: while the state has `present=1`, the board is a slide that covers the screen.
// It is laid out as on a small laptop and then magnified, so every label grows alike, in HTML, SVG
// and Plotly. ui/present.py marks its parts, and present.css places them.

import { controlOf } from "../inputs.js";

/** @import { Board } from "../board.js" */
/** @import { Chain } from "../diagram/chain.js" */

// The least room that a slide is laid out in. At 1920×1080, this makes a label of 12 px 20 px.
const WIDTH = 1024;
const HEIGHT = 648;
const PHONE_WIDTH = 620; // a phone shows the ordinary page
const SMALLEST_FIT = 0.6; // a figure that is still too large scrolls
const FIT_STEP = 0.05;
/** @type {Record<string, number>} */
const TURNS = { PageDown: 1, PageUp: -1 };

export class Presenter {
  isOn = false;
  /** Some figures draw themselves only once they know their width. */
  growing = new ResizeObserver(() => requestAnimationFrame(() => this.shrink()));

  /** @param {Board} board */
  constructor(board) {
    this.board = board;
    // Caught on the way down, or a slider would take them.
    addEventListener("keydown", (event) => this.onPageKey(event), { capture: true });
    addEventListener("keydown", (event) => this.onEscape(event));
    addEventListener("resize", () => this.show());
    document.addEventListener("fullscreenchange", () => {
      if (!document.fullscreenElement && this.isShowing) board.set({ present: 0 });
    });
    board.root.addEventListener("click", (event) => this.onClick(event));
  }

  get isShowing() {
    return this.isOn && this.board.root.isConnected;
  }

  /** @param {string} name */
  part(name) {
    return this.board.controls(`[slide=${name}]`)[0];
  }

  /** Follows the board's state, and the size of the screen. */
  show() {
    const { root, state } = this.board;
    const wasOn = this.isOn;
    this.isOn = Boolean(Number(state.present) && this.part("remote")) && innerWidth > PHONE_WIDTH;
    root.toggleAttribute("data-presenting", this.isOn);
    if (this.isOn) {
      markHolders(root);
      const magnified = Math.min(innerWidth / WIDTH, innerHeight / HEIGHT);
      root.style.setProperty("--magnified", String(magnified));
      this.fit();
    } else if (wasOn) {
      if (document.fullscreenElement) document.exitFullscreen();
      this.board.controls(".presents")[0]?.focus();
    }
  }

  /** Gives the figure the largest size at which it is whole. The style sheet says how large. */
  fit() {
    const figure = this.part("figure");
    if (!figure || this.board.sliderIsHeld) return; // the slider must stay under the hand
    figure.style.removeProperty("--fit");
    this.shrink();
    this.growing.disconnect();
    for (const child of figure.children) this.growing.observe(child);
  }

  shrink() {
    const figure = this.part("figure");
    if (!figure || !this.isShowing || this.board.sliderIsHeld) return;
    let fit = Number(getComputedStyle(figure).getPropertyValue("--fit"));
    while (fit > SMALLEST_FIT && isTooLarge(figure, fit)) {
      fit -= FIT_STEP;
      figure.style.setProperty("--fit", fit.toFixed(2));
    }
  }

  /**
   * The state already has what the server has yet to answer, so quick presses all count.
   * @param {number} turns 1 for the next slide, and −1 for the one before
   */
  turn(turns) {
    const { board } = this;
    const { slides } = /** @type {{ slides: Patch[] }} */ (this.part("remote").given.spec);
    const next = slides[slides.findIndex((slide) => board.stateHas(slide)) + turns];
    if (!next) return;
    const changes = Object.entries(next).filter(([key, value]) => board.state[key] !== value);
    board.stopPlaying();
    board.set(Object.fromEntries(changes));
  }

  /** @param {KeyboardEvent} event */
  onPageKey(event) {
    const isForBrowser = event.ctrlKey || event.metaKey || event.altKey;
    if (!this.isShowing || !(event.key in TURNS) || isForBrowser || event.isComposing) return;
    event.preventDefault();
    event.stopPropagation();
    this.turn(TURNS[event.key]);
  }

  /** A figure that closes something on Escape prevents its default. @param {KeyboardEvent} event */
  onEscape(event) {
    if (!this.isShowing || event.key !== "Escape" || event.isComposing) return;
    const closesSomething = event.defaultPrevented || document.querySelector(":popover-open");
    if (!closesSomething) this.board.set({ present: 0 });
  }

  /** @param {MouseEvent} event */
  onClick(event) {
    /** @type {Control | null} */
    const control = controlOf(event).closest("button, a");
    if (control?.given?.turns) this.turn(control.given.turns);
    if (control?.matches(".presents")) takeFullScreen();
  }
}

/**
 * A long table or chain may scroll, as on the ordinary page, but not because it was enlarged.
 * @param {Element} figure
 * @param {number} fit
 */
function isTooLarge(figure, fit) {
  // A chain would learn of its new room only in the next frame, too late to be measured.
  for (const stage of figure.querySelectorAll(".stage")) {
    /** @type {Chain} */ (stage.parentElement).onResize();
  }
  const isEnlarged = fit > 1.01; // steps of FIT_STEP reach 1 only nearly
  const scrollers = isEnlarged ? figure.querySelectorAll(".scroll, .stage, pre") : [];
  return [figure, ...scrollers].some(overflows);
}

/** @param {Element} box */
function overflows(box) {
  return box.scrollHeight > box.clientHeight + 1 || box.scrollWidth > box.clientWidth + 1;
}

async function takeFullScreen() {
  try {
    await document.documentElement.requestFullscreen();
    await navigator.keyboard?.lock(["Escape"]); // so that it can first close what is open
  } catch {
    // A browser may refuse. The slide then fills its window.
  }
}

/**
 * A rule could ask for `:has([slide])` itself, but every redraw would then restyle the whole page.
 * @param {Element} root
 */
function markHolders(root) {
  for (const element of root.querySelectorAll(":has([slide]), [data-holds-slide]")) {
    element.toggleAttribute("data-holds-slide", element.matches(":has([slide])"));
  }
}
