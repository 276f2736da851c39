// <rv-diagram>: one network's drawing or two, their selection, and the walk through their states.
import "./chain.js";
import "./opener.js";
import { defineFigure, el, flatten, patch } from "../dom.js";
import { PlayingFigure, STEP_KEYS } from "../playing_figure.js";
import { Animator } from "./animator.js";
import { saveDrawings } from "./download.js";
import { clamp } from "./layout.js";
import { legend } from "./legend.js";
import { durationOf } from "./motion.js";
import { NetworkDrawing } from "./network.js";
import { DIRECTIONS, unpackNetwork } from "./network_data.js";
import { caption, heading, networkKeys, readout, toolbar } from "./parts.js";
import { stateSymbol, vectorAt } from "./symbols.js";
import { forwardOrder, Walk } from "./walk.js";

/** @import { Board } from "../board.js" */
/** @import { Chain } from "./chain.js" */
/** @import { Viewpoint } from "./network.js" */

const PLAY_MS = 750; // for each state, where nothing moves
const REST_MS = 250; // after each motion
const SETTLE_MS = 120; // the server hears of a step once the hand has paused

/** @type {Record<string, string>} */
const STAGE_KEYS = { ...STEP_KEYS, ArrowUp: "up", ArrowDown: "down", " ": "play" };

export class Diagram extends PlayingFigure {
  /** @type {DrawnNetwork[]} a second one has the same sizes */
  networks = [];
  /** @type {NetworkDrawing[]} */
  drawings = [];
  scrolledFor = ""; // the selection that the stage was last scrolled to
  walk = new Walk([]);
  walking = false; // during a walk, the cells still to come are faint
  animator = new Animator(this);

  connectedCallback() {
    super.connectedCallback();
    const { signal } = this.listening;
    document.addEventListener("keydown", (event) => this.onKey(event), { signal });
    this.addEventListener("click", (event) => this.onClick(event), { signal });
    this.addEventListener("chain-scroll", (event) => this.onScroll(event), { signal });
    this.addEventListener("chain-resize", () => this.onResize(), { signal });
  }

  get network() {
    return this.networks[0];
  }

  /** @returns {Chain[]} */
  get chains() {
    return /** @type {Chain[]} */ ([...this.querySelectorAll("rv-chain")]);
  }

  get isFolded() {
    return !this.network.brief && Number(this.board.state.fold) === 1;
  }

  /** @returns {Position} */
  get selected() {
    const { step, layer, dir } = this.board.state;
    const { steps, layers, directions } = this.network;
    return {
      layer: Math.min(Number(layer), layers) - 1,
      direction: dir === "backward" && directions > 1 ? 1 : 0,
      step: Math.min(Number(step), steps) - 1,
    };
  }

  /** @param {Board} board */
  draw(board) {
    const spec = /** @type {DiagramSpec} */ (this.given.spec);
    const networks = (spec.beside ? [spec, spec.beside] : [spec]).map(unpackNetwork);
    if (networks[0].shades.shape.join() !== this.network?.shades.shape.join()) {
      this.scrolledFor = "";
      this.walking = false;
    }
    this.networks = networks;
    this.walk = new Walk(forwardOrder(this.network));
    this.drawnBy = board;
  }

  showSelection() {
    if (!this.network) return;
    this.render();
    this.scrollToSelection();
  }

  scrollToSelection() {
    const selection = `${this.network.first + this.selected.step} ${this.isFolded}`;
    if (selection === this.scrolledFor) return;
    for (const step of this.stepsToShow()) {
      for (const chain of this.chains) chain.reveal(step);
    }
    this.scrolledFor = selection;
  }

  /** The selected step. But a page that opens on the last one first shows the marked repeat. */
  stepsToShow() {
    const { repeat, steps } = this.network;
    const { step } = this.selected;
    const isOpening = this.scrolledFor === "" && step === steps - 1;
    return repeat && isOpening && !this.isFolded ? repeat.steps : [step];
  }

  render() {
    const view = this.viewpoint();
    this.drawings = this.networks.map((network) => this.drawing(network, view));
    const panels = this.drawings.map((drawing) => {
      const chain = el("rv-chain", { spec: drawing.describe() });
      return el("div", { class: "network" }, heading(drawing.network), chain);
    });
    const content = [
      el("div", { class: "networks" }, panels),
      toolbar(this.network, view.folded, this.isPlaying, this.id, this.legend()),
      this.explanation(),
    ];
    patch(this, flatten(content));
    for (const chain of this.chains) chain.draw(this.board);
  }

  /**
   * Saves every step, in sight or not, with the legend.
   * @param {string} name
   */
  save(name) {
    const wholes = this.chains.map((chain) => chain.whole());
    saveDrawings(name, wholes, this.legendKeys(), this.board.colours);
  }

  /** @returns {Viewpoint} */
  viewpoint() {
    const { selected, walk } = this;
    const computed = walk.rankOf(selected) - (this.animator.isRunning ? 1 : 0);
    const reached = this.walking ? computed : Number.POSITIVE_INFINITY;
    return {
      selected,
      isComputed: (position) => walk.rankOf(position) <= reached,
      folded: this.isFolded,
      leader: this.network,
    };
  }

  /** @param {DrawnNetwork} network @param {Viewpoint} view */
  drawing(network, view) {
    return new NetworkDrawing(network, view);
  }

  /** @returns {ChainKey[]} */
  legendKeys() {
    return networkKeys(this.network);
  }

  legend() {
    return legend(this.legendKeys());
  }

  /** @returns {Content} what stands under the toolbar */
  explanation() {
    const { network, selected } = this;
    const numbers = this.networks.map((each) => {
      return readout(stateSymbol(each, selected), vectorAt(each.numbers, selected), each.hidden);
    });
    return [
      el("div", { class: "readouts" }, numbers),
      !network.brief && !network.results && caption(network, this.isFolded),
    ];
  }

  // Moving the selection

  /** @param {Position} position @param {number} delay until the server hears of it */
  select({ layer, direction, step }, delay = SETTLE_MS) {
    this.board.set({ step: step + 1, layer: layer + 1, dir: DIRECTIONS[direction] }, delay);
  }

  /**
   * @param {number} rank the walk goes round: after the last cell comes the first
   * @param {boolean} animated whether to show how that state is computed
   */
  walkTo(rank, animated = false) {
    const { cells } = this.walk;
    const cell = cells[(rank + cells.length) % cells.length];
    this.walking = true;
    if (cell === cells.at(-1)) this.pause();
    this.animator.stop();
    if (animated) this.animator.start(cell);
    this.select(cell);
  }

  /** @param {number} cells @param {boolean} animated */
  walkBy(cells, animated = false) {
    this.walkTo(this.walk.rankOf(this.selected) + cells, animated);
  }

  /** From the selection that a page opens with, "next" begins the walk. */
  next(animated = false) {
    const { layer, direction, step } = this.selected;
    const { layers, steps } = this.network;
    const isAtEnd = layer === layers - 1 && direction === 0 && step === steps - 1;
    if (isAtEnd && !this.walking) this.walkTo(0, animated);
    else this.walkBy(1, animated);
  }

  /** @param {number} rows up, or down if negative, at the same step */
  climb(rows) {
    const { layer, direction, step } = this.selected;
    const { layers, directions } = this.network;
    const row = clamp(layer * directions + direction + rows, 0, layers * directions - 1);
    this.walking = false;
    this.select({ layer: Math.floor(row / directions), direction: row % directions, step });
  }

  play() {
    const pace = this.animator.isPossible ? durationOf(this.network) + REST_MS : PLAY_MS;
    this.playTimer = setInterval(() => this.walkBy(1, true), pace);
    if (this.walking) this.walkBy(1, true);
    else this.walkTo(0, true);
  }

  /** @param {string} action @param {boolean} animated a key steps at once, and a button shows how */
  act(action, animated = false) {
    const wasPlaying = this.isPlaying;
    this.pause();
    if (action === "play" && wasPlaying) this.render();
    else if (action === "play") this.play();
    else if (action === "next") this.next(animated);
    else if (action === "previous") this.walkBy(-1);
    else if (action === "up") this.climb(1);
    else if (action === "down") this.climb(-1);
  }

  // Events

  onResize() {
    this.scrolledFor = "";
    if (this.network) this.scrollToSelection();
  }

  /** @param {Event} event two networks scroll together */
  onScroll(event) {
    const { scrolled } = /** @type {Chain} */ (event.target);
    for (const chain of this.chains) chain.scrollToPlace(scrolled);
  }

  /** @param {MouseEvent} event */
  onClick(event) {
    const target = /** @type {Element} */ (event.target);
    /** @type {HTMLElement | null} */
    const clicked = target.closest("[data-act], [data-cell]");
    const { act, cell } = clicked?.dataset ?? {};
    if (act) this.act(act, true);
    if (!cell) return;
    const [layer, direction, step] = cell.split(",").map(Number);
    this.pause();
    this.walking = false;
    /** @type {Chain | null} */ (target.closest("rv-chain"))?.stage.focus({ preventScroll: true });
    this.select({ layer, direction, step }, 0);
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const action = this.keysFor(/** @type {Element} */ (event.target))[event.key];
    if (!action || event.altKey || event.metaKey || event.ctrlKey) return;
    event.preventDefault();
    this.act(action);
  }

  /** @param {Element} focused @returns {Record<string, string>} */
  keysFor(focused) {
    if (this.contains(focused)) return focused.localName === "button" ? STEP_KEYS : STAGE_KEYS;
    // While no control has the focus, the page's first diagram takes the keys.
    const isFirst = document.querySelector("rv-diagram, rv-backprop") === this;
    return isFirst && focused.contains(this) ? STEP_KEYS : {};
  }
}

defineFigure("rv-diagram", Diagram);
