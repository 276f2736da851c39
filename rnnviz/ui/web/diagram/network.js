// Describes the network as a chain: tokens at the bottom, a row for each layer and direction.
import { clamp } from "./layout.js";
import { cellKey, DIRECTIONS, GLOSS_SIZE, rowId, TAG_SIZE } from "./network_data.js";
import { repeatBands, repeatBrackets, withRepeatRows } from "./repeat.js";
import { rowAt, stateFormula, vectorAt } from "./symbols.js";

/** @import { Grid } from "./layout.js" */
/** @typedef {{ step: number, x: number }} StepColumn a step, and where on the grid it stands */
/**
 * @typedef {object} Viewpoint
 * @property {Position} selected
 * @property {(position: Position) => boolean} isComputed false for what a walk has yet to reach
 * @property {boolean} folded whether one column stands for every step
 * @property {DrawnNetwork} leader whose rows these follow, so that two networks line up
 */

const UPRIGHT = 78; // in a row so high, a state is a column
const NAMED_GAP = 30; // between two layers so far apart, the arrow has room for its weights
const START = 30; // from the first state to the initial one

export class NetworkDrawing {
  /** @type {ChainNode[]} */
  nodes = [];
  /** @type {ChainArrow[]} */
  arrows = [];
  pitch = 0;
  cellWidth = 0;
  layerGap = 0;
  namesWeights = true; // on the arrows, where there is room

  /** @param {DrawnNetwork} network @param {Viewpoint} view */
  constructor(network, view) {
    this.network = network;
    this.view = view;
    this.bidirectional = network.directions > 1;
  }

  /** @returns {DrawnChain} */
  describe() {
    const { steps, words, recurrent, directions } = this.view.leader;
    const start = recurrent ? 22 : 0;
    return {
      label: [this.network.title, words.label].filter(Boolean).join(". "),
      title: this.network.title,
      steps,
      rows: this.rows(),
      pitch: this.leastPitch(),
      margins: [start, directions > 1 ? start : 0],
      inSight: (grid) => this.inSight(grid),
    };
  }

  // The grid

  /** @returns {ChainRow[]} from the top down */
  rows() {
    const { words, layers, directions, repeat, glosses } = this.view.leader;
    const { height, gap } = this.sizes();
    const rows = this.outputRows();
    if (directions > 1) {
      rows.push({ id: "joined", name: words.joined, height: 40, gap: rows.length > 0 ? 24 : 4 });
    }
    for (let layer = layers - 1; layer >= 0; layer--) {
      const name = words.layer.replace("{n}", String(layer + 1));
      for (let direction = directions - 1; direction >= 0; direction--) {
        const above = direction === directions - 1 && rows.length > 0 ? gap : 5;
        rows.push({ id: rowId({ layer, direction }), name, height, gap: above, stretch: true });
      }
    }
    rows.push({ id: "reading", height: 0, gap: gap + 14, stretch: true });
    rows.push({ id: "input", name: words.input, height: 38 });
    rows.push({ id: "token", name: words.token, height: 30, gap: this.view.folded ? 36 : 3 });
    if (glosses) rows.push({ id: "gloss", height: 16 });
    return repeat ? withRepeatRows(rows) : rows;
  }

  /** @returns {ChainRow[]} those above the layers */
  outputRows() {
    const { words, tags } = this.view.leader;
    return tags ? [{ id: "tag", name: words.tag, height: 24 }] : [];
  }

  /** The more rows of states, the lower each is. */
  sizes() {
    const { layers, directions, tags } = this.view.leader;
    const rows = layers * directions;
    if (rows > 3) return { height: 52, gap: 30 };
    if (rows > 2) return { height: 56, gap: 36 };
    if (rows > 1) return { height: 88, gap: 38 };
    return { height: tags ? 120 : 144, gap: 44 };
  }

  leastPitch() {
    const { layers, directions, textPitch } = this.view.leader;
    return Math.max(layers * directions > 2 ? 68 : 58, textPitch);
  }

  /** @param {Grid} grid */
  inSight(grid) {
    const { network, view } = this;
    this.nodes = [];
    this.arrows = [];
    this.pitch = view.folded ? 170 : grid.pitch;
    const { height } = grid.rowOf(rowId({ layer: 0, direction: 0 }));
    this.layerGap = this.sizes().gap * grid.stretch;
    const upright = clamp(Math.min(this.pitch * 0.42, height - 30), 36, 58);
    this.cellWidth = height >= UPRIGHT ? upright : clamp(this.pitch * 0.56, 46, 100);
    if (view.folded) this.addFolded({ step: view.selected.step, x: grid.middle });
    else if (network.repeat) this.addRepeat(network.repeat);
    for (let step = grid.first; step < grid.end; step++) {
      if (!view.folded) this.addColumn({ step, x: step });
      this.addToken(step);
    }
    return { nodes: this.nodes, arrows: this.arrows };
  }

  /** @param {StepColumn} column it reads the selected token */
  addFolded(column) {
    const { step, x } = column;
    this.addColumn(column);
    this.arrows.push({ start: ["token", step], end: ["input", x], route: "curve", role: "input" });
  }

  // A column, from the bottom up

  /** @param {number} step */
  addToken(step) {
    const { tokens, glosses, tokenSize: size } = this.network;
    const { selected } = this.view;
    const chosen = step === selected.step;
    const look = { classes: "word", size, chosen, bold: chosen };
    const cell = cellKey({ ...selected, step });
    this.nodes.push({ at: ["token", step], text: tokens[step], cell, ...look });
    if (!glosses) return;
    const small = { classes: "gloss", size: GLOSS_SIZE, ink: "muted" };
    this.nodes.push({ at: ["gloss", step], text: glosses[step], ...small });
  }

  /** @param {StepColumn} column */
  addColumn(column) {
    const { network } = this;
    const { step, x } = column;
    this.nodes.push({
      at: ["input", x],
      classes: "cell given",
      frame: "input",
      width: clamp(this.pitch * 0.56, 44, 84),
      formula: `X_${network.first + step}`,
      size: 14,
      shades: rowAt(network.inputs, step),
      tint: "input",
    });
    for (let layer = 0; layer < network.layers; layer++) this.addLayer(column, layer);
    const topCells = this.cellsOf(network.layers - 1, step);
    const faint = !topCells.every(this.view.isComputed);
    if (this.bidirectional) this.addJoined(column, topCells, faint);
    const text = network.tags?.[step];
    if (!text) return;
    this.nodes.push({ at: ["tag", x], classes: "tagged", text, size: TAG_SIZE, bold: true, faint });
    this.arrows.push({ start: [this.topRow, x], end: ["tag", x], faint });
  }

  /**
   * The upper bracket compares two states, so during a walk it waits for both.
   * @param {Repeat} repeat
   */
  addRepeat(repeat) {
    const { layers, recurrent } = this.network;
    const compared = repeat.steps.flatMap((step) => this.cellsOf(layers - 1, step));
    const { above, below } = repeatBrackets(repeat, recurrent);
    this.nodes.push(...repeatBands(repeat, this.pitch));
    this.arrows.push(below);
    if (compared.every(this.view.isComputed)) this.arrows.push(above);
  }

  /** @param {StepColumn} column @param {number} layer */
  addLayer(column, layer) {
    const cells = this.cellsOf(layer, column.step);
    if (this.bidirectional) {
      const look = { classes: "pair", wash: "muted", round: 10, behind: true };
      const size = { width: this.cellWidth, padding: 4 };
      this.nodes.push({ at: [this.layerRow(layer), column.x], ...look, ...size });
    }
    this.arrows.push(...this.arrowsFromBelow(column, cells.find(this.isChosen) ?? cells[0]));
    for (const cell of cells) {
      if (this.network.recurrent) this.addMemory(column, cell);
      this.nodes.push(this.stateNode(column, cell));
    }
  }

  /**
   * The first is from the same step. A feedforward network with a window also reads the neighbours.
   * @param {StepColumn} column @param {Position} cell
   * @returns {ChainArrow[]}
   */
  arrowsFromBelow({ step, x }, cell) {
    const { gated, window, steps, layers, directions } = this.network;
    const below = cell.layer === 0 ? "input" : this.layerRow(cell.layer - 1);
    const reach = cell.layer === 0 && !this.view.folded ? window : 0;
    const shifts = [0];
    for (let shift = 1; shift <= reach; shift++) shifts.push(-shift, shift);
    const isRoomy = layers * directions < 3 && this.layerGap >= NAMED_GAP;
    const hasRoom = this.namesWeights && (cell.layer === 0 || isRoomy);
    const formula = hasRoom && !gated && window === 0 ? "W_xh" : undefined;
    const look = { role: "input", formula, ...this.emphasisOf(cell) };
    return shifts
      .filter((shift) => step + shift >= 0 && step + shift < steps)
      .map((shift) => ({
        start: [below, x + shift],
        end: [this.layerRow(cell.layer), x],
        ...look,
      }));
  }

  /** @param {StepColumn} column @param {Position} cell */
  addMemory(column, cell) {
    const { first, from_zero } = this.network;
    const arrow = this.memoryArrow(column, cell);
    this.arrows.push(arrow);
    if (this.view.folded || !this.isFirst(cell)) return;
    const name = cell.direction === 0 && first === 1 ? "H_0" : "H"; // a longer number has no room
    const look = { classes: "start", ink: arrow.role, width: 20, height: 20, size: 14 };
    this.nodes.push({ at: arrow.start, formula: from_zero ? "0" : name, ...look });
  }

  /** @param {StepColumn} column @param {Position} cell @returns {ChainArrow} */
  memoryArrow({ x }, cell) {
    const { gated, carries } = this.network;
    const row = rowId(cell);
    const back = cell.direction === 1 ? 1 : -1;
    const look = { role: DIRECTIONS[cell.direction], ...this.emphasisOf(cell) };
    const name = gated ? carries.join(", ").toUpperCase() : "W_hh";
    /** @type {Spot} */
    const end = [row, x];
    if (this.view.folded)
      return { start: end, end, route: "loop", shift: back, formula: name, ...look };
    if (this.isFirst(cell)) {
      const distance = Math.max((this.cellWidth / 2 + START) / this.pitch, 0.5);
      return { start: [row, x + back * Math.min(distance, 0.5 + 14 / this.pitch)], end, ...look };
    }
    const hasRoom = this.namesWeights && this.pitch - this.cellWidth >= 62;
    return { start: [row, x + back], end, formula: hasRoom ? name : undefined, ...look };
  }

  /** @param {StepColumn} column @param {Position} cell @returns {ChainNode} */
  stateNode({ x }, cell) {
    const { network } = this;
    // What PyTorch returns as `output` and as `h_n`
    const isOutput = network.results && cell.layer === network.layers - 1;
    const lastStep = cell.direction === 1 ? 0 : network.steps - 1;
    const isFinal = network.results && (cell.step === lastStep || !network.recurrent);
    return {
      at: [rowId(cell), x],
      classes: `cell state ${isOutput ? "output" : ""} ${isFinal ? "final" : ""}`,
      frame: network.recurrent ? DIRECTIONS[cell.direction] : "muted",
      wash: isOutput ? "forward" : undefined,
      badge: isFinal ? { text: "h_n", role: "ink" } : undefined,
      width: this.cellWidth,
      formula: stateFormula(network, cell),
      shades: vectorAt(network.shades, cell),
      cell: cellKey(cell),
      chosen: this.isChosen(cell),
      faint: !this.view.isComputed(cell),
    };
  }

  /**
   * The two directions of the top layer, side by side.
   * @param {StepColumn} column @param {Position[]} cells @param {boolean} faint
   */
  addJoined({ step, x }, cells, faint) {
    const { network } = this;
    const width = Math.min(this.pitch - 14, 120);
    this.arrows.push({ start: [this.layerRow(network.layers - 1), x], end: ["joined", x], faint });
    this.nodes.push({
      at: ["joined", x],
      classes: `cell joined ${network.results ? "output" : ""}`,
      frame: "muted",
      wash: network.results ? "forward" : undefined,
      width,
      formula: width < 76 ? `H_${network.first + step}` : "[→H; ←H]",
      size: 14,
      shades: cells.flatMap((cell) => [...vectorAt(network.shades, cell)]),
      faint,
    });
  }

  // About one cell

  /** @param {number} layer @param {number} step @returns {Position[]} one for each direction */
  cellsOf(layer, step) {
    const directions = this.bidirectional ? [0, 1] : [0];
    return directions.map((direction) => ({ layer, direction, step }));
  }

  /** @param {number} layer @returns {string} its row, or the rows of both its directions */
  layerRow(layer) {
    return this.cellsOf(layer, 0).map(rowId).reverse().join("..");
  }

  /** The row that an output layer reads. */
  get topRow() {
    return this.bidirectional ? "joined" : this.layerRow(this.network.layers - 1);
  }

  /** @param {Position} cell whether it is the first that its direction computes */
  isFirst({ direction, step }) {
    return step === (direction === 1 ? this.network.steps - 1 : 0);
  }

  /** @param {Position} cell */
  isChosen = (cell) => cellKey(cell) === cellKey(this.view.selected);

  /** @param {Position} cell @returns {{ width?: number, faint?: boolean }} of the arrows into it */
  emphasisOf(cell) {
    return this.isChosen(cell) ? { width: 2.6 } : { faint: !this.view.isComputed(cell) };
  }
}
