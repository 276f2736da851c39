// <rv-diagram>: one network's drawing or two, their selection, and the walk through their states.
import "./chain.js";
import "./opener.js";
import { defineFigure, el, flatten, patch } from "../dom.js";
import { PlayingFigure, STEP_KEYS } from "../playing_figure.js";
import { saveDrawings } from "./download.js";
import { clamp } from "./layout.js";
import { legend } from "./legend.js";
import { durationOf, Motion } from "./motion.js";
import { NetworkDrawing } from "./network.js";
import { DIRECTIONS, unpackNetwork } from "./network_data.js";
import { caption, heading, readout, toolbar } from "./parts.js";
import { stateSymbol, vectorAt } from "./symbols.js";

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
  walking = false; // during a walk, the cells still to come are faint
  /** @type {{ rank: number, began: number } | undefined} the state that is being computed */
  moving;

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
    const view = this.view();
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
    saveDrawings(name, wholes, this.drawings[0].legend(), this.board.colours);
  }

  /** @returns {Viewpoint} */
  view() {
    const { selected } = this;
    const computed = this.rankOf(selected) - (this.isMoving ? 1 : 0);
    const reached = this.walking ? computed : Number.POSITIVE_INFINITY;
    return {
      selected,
      isComputed: (position) => this.rankOf(position) <= reached,
      folded: this.isFolded,
      leader: this.network,
    };
  }

  /** @param {DrawnNetwork} network @param {Viewpoint} view */
  drawing(network, view) {
    return new NetworkDrawing(network, view);
  }

  legend() {
    return legend(this.drawings[0].legend());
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

  // The order of the walk: layer by layer, left to right, then right to left

  get walkLength() {
    const { layers, directions, steps } = this.network;
    return layers * directions * steps;
  }

  /** @param {Position} position @returns {number} its place in the walk */
  rankOf({ layer, direction, step }) {
    const { directions, steps } = this.network;
    const row = layer * directions + direction;
    const stepsBefore = direction === 1 ? steps - 1 - step : step;
    return row * steps + stepsBefore;
  }

  /** @param {number} rank @returns {Position} the inverse of `rankOf` */
  positionAt(rank) {
    const { directions, steps } = this.network;
    const row = Math.floor(rank / steps);
    const stepsBefore = rank % steps;
    const direction = row % directions;
    const step = direction === 1 ? steps - 1 - stepsBefore : stepsBefore;
    return { layer: Math.floor(row / directions), direction, step };
  }

  // Moving the selection

  /** @param {Position} position @param {number} delay until the server hears of it */
  select({ layer, direction, step }, delay = SETTLE_MS) {
    this.board.set({ step: step + 1, layer: layer + 1, dir: DIRECTIONS[direction] }, delay);
  }

  /**
   * @param {number} rank the walk goes round: after the last cell comes the first
   * @param {boolean} moves whether to show how that state is computed
   */
  walkTo(rank, moves = false) {
    const cells = this.walkLength;
    const wrapped = (rank + cells) % cells;
    this.walking = true;
    if (wrapped === cells - 1) this.pause();
    this.moving = undefined;
    if (moves && this.canMove) this.move(wrapped);
    this.select(this.positionAt(wrapped));
  }

  /** @param {number} cells @param {boolean} moves */
  walkBy(cells, moves = false) {
    this.walkTo(this.rankOf(this.selected) + cells, moves);
  }

  /** From the selection that a page opens with, "next" begins the walk. */
  next(moves = false) {
    const { layer, direction, step } = this.selected;
    const { layers, steps } = this.network;
    const isAtEnd = layer === layers - 1 && direction === 0 && step === steps - 1;
    if (isAtEnd && !this.walking) this.walkTo(0, moves);
    else this.walkBy(1, moves);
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
    const pace = this.canMove ? durationOf(this.network) + REST_MS : PLAY_MS;
    this.playTimer = setInterval(() => this.walkBy(1, true), pace);
    if (this.walking) this.walkBy(1, true);
    else this.walkTo(0, true);
  }

  /** @param {string} action @param {boolean} moves a key steps at once, and a button shows how */
  act(action, moves = false) {
    const wasPlaying = this.isPlaying;
    this.pause();
    if (action === "play" && wasPlaying) this.render();
    else if (action === "play") this.play();
    else if (action === "next") this.next(moves);
    else if (action === "previous") this.walkBy(-1);
    else if (action === "up") this.climb(1);
    else if (action === "down") this.climb(-1);
  }

  // Motion

  get canMove() {
    return this.network.sums !== null && !matchMedia("(prefers-reduced-motion: reduce)").matches;
  }

  get isMoving() {
    return this.walking && this.moving?.rank === this.rankOf(this.selected);
  }

  /** @param {number} rank of the state, which is about to be selected */
  move(rank) {
    const moving = { rank, began: performance.now() };
    this.moving = moving;
    /** @param {number} now */
    const frame = (now) => {
      if (this.moving && this.moving !== moving) return; // the next one has begun
      const time = now - moving.began;
      const goesOn = this.isConnected && this.isMoving && this.canMove;
      if (goesOn && time < durationOf(this.network)) requestAnimationFrame(frame);
      else this.moving = undefined;
      this.showMotion(time);
      if (!this.moving && this.isConnected) this.render();
    };
    requestAnimationFrame(frame);
  }

  /** @param {number} time in milliseconds */
  showMotion(time) {
    this.chains.forEach((chain, index) => {
      const { grid, colours } = chain;
      const motion = this.moving && grid && new Motion(this.drawings[index], grid, colours);
      chain.showPassing(motion?.at(time));
    });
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
