// <state-opener>: stands around a diagram, and shows a card at the state that is clicked.
// It has one `.inside` card for each network, which Python fills for the selected state.
import { clamp } from "./layout.js";

/** @import { Diagram } from "./diagram.js" */

const GAP = 14; // from the state to its card
const EDGE = 8; // from the card to the window's edge
const NAVIGATION = 56; // may cover the window's top

class StateOpener extends HTMLElement {
  /** @type {HTMLElement | undefined} */
  card;
  cell = ""; // the `data-cell` of the state that the card stands at
  listening = new AbortController();
  resizing = new ResizeObserver(() => this.place());

  connectedCallback() {
    this.listening = new AbortController();
    const { signal } = this.listening;
    // Capturing, it sees a click before the selection moves, and Escape before anyone else does.
    this.addEventListener("click", (event) => this.onClick(event), { signal, capture: true });
    addEventListener("keydown", (event) => this.onKey(event), { signal, capture: true });
    this.addEventListener("chain-drawn", () => this.place(), { signal });
    this.addEventListener("chain-scroll", () => this.place(), { signal });
  }

  disconnectedCallback() {
    this.listening.abort();
    this.close();
  }

  /** @returns {HTMLElement[]} */
  get cards() {
    return /** @type {HTMLElement[]} */ ([...this.querySelectorAll(":scope > .inside")]);
  }

  /** @returns {HTMLElement[]} in the order of the cards */
  get stages() {
    return /** @type {HTMLElement[]} */ ([...this.querySelectorAll(".network .stage")]);
  }

  /** @param {MouseEvent} event */
  onClick(event) {
    const target = /** @type {Element} */ (event.target);
    const state = target.closest(".cell.state");
    if (state) this.toggle(target, state.getAttribute("data-cell") === this.cell);
    else if (target.closest(".inside .close, [data-act=play]")) this.close();
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const target = /** @type {HTMLElement} */ (event.target);
    if (event.key === "Enter" && this.stages.includes(target)) {
      this.toggle(target, true);
    } else if (event.key === "Escape" && this.card?.isConnected) {
      event.preventDefault();
      event.stopImmediatePropagation();
      this.close();
    }
  }

  /** @param {Element} target within a stage @param {boolean} isSameState */
  toggle(target, isSameState) {
    const card = this.cards[this.stages.findIndex((stage) => stage.contains(target))];
    const wasOpen = card === this.card && isSameState;
    this.close();
    if (wasOpen || !card) return;
    this.card = card;
    /** @type {Diagram} */ (this.firstElementChild).board.open(card);
    this.resizing.observe(card);
    requestAnimationFrame(() => {
      this.place(); // by now the selection has moved
      if (card.dataset.side === "under") card.scrollIntoView({ block: "nearest" });
    });
  }

  close() {
    const { card } = this;
    if (!card) return;
    if (card.contains(document.activeElement)) this.stages[this.cards.indexOf(card)]?.focus();
    card.toggleAttribute("data-open", false);
    this.resizing.disconnect();
    this.card = undefined;
    this.cell = "";
    this.style.marginBottom = "";
  }

  /** Beside the selected state, on the side with more room. Where neither has enough, under it. */
  place() {
    const { card } = this;
    const state = card && this.stages[this.cards.indexOf(card)]?.querySelector(".state.chosen");
    if (!card || !state) return;
    this.cell = state.getAttribute("data-cell") ?? "";
    const [at, own] = [state, this].map((element) => element.getBoundingClientRect());
    const page = (this.closest(".rv") ?? this).getBoundingClientRect();
    const { offsetWidth: width, offsetHeight: height } = card;
    const [before, after] = [at.left - page.left, page.right - at.right];
    const [x, y] = [at.left + at.width / 2, at.top + at.height / 2];

    let side = after > before ? "right" : "left";
    let left = after > before ? at.right + GAP : at.left - GAP - width;
    const inWindow = clamp(y - height / 2, NAVIGATION, innerHeight - EDGE - height);
    let top = clamp(inWindow, y + 2 * GAP - height, y - 2 * GAP);
    if (Math.max(before, after) < width + GAP) {
      side = "under";
      left = clamp(x - width / 2, page.left, page.right - width);
      top = at.bottom + GAP;
    }
    card.dataset.side = side;
    card.style.left = `${left - own.left}px`;
    card.style.top = `${top - own.top}px`;
    card.style.setProperty("--point", `${side === "under" ? x - left : y - top}px`);
    // A notebook's frame is only as high as the page's flow, so that makes room.
    const below = side === "under" ? Math.max(top + height - own.bottom, 0) : 0;
    this.style.marginBottom = `${below}px`;
  }
}

customElements.define("state-opener", StateOpener);
