// How one state is computed, frame by frame. The old state and the input travel along their arrows
// and pass their weights. In the new state's box they add up, and the sum is squashed. In a gated
// cell that gives the candidate, which the gates then make into the state.
//
// Every colour that a vector rests on is a value from Python. The browser only blends between them.
import { el } from "../dom.js";
import { routeOf, weights } from "./arrows.js";
import { clamp, middleOf } from "./layout.js";
import { rowId } from "./network_data.js";
import { formulaPlate, rectangle, rounded, vector, vectorBox } from "./nodes.js";
import { FULL_SHADE, rowAt, vectorAt } from "./symbols.js";

/** @import { Grid } from "./layout.js" */
/** @import { NetworkDrawing } from "./network.js" */
/** @typedef {{ shades: ArrayLike<number>, box: Rectangle, tint?: string, role?: string }} Traveller */

// When each part begins and ends, in milliseconds. Between two parts the picture rests.
const TO_WEIGHTS = [0, 420];
const THROUGH_WEIGHTS = [400, 620];
const TO_STATE = [600, 950];
const ADD = [1150, 1400];
const SQUASH = [1650, 1950];
const GATE = [2150, 2500];
const SMALLER = 0.62; // a vector on its way

/** @param {DrawnNetwork} network @returns {number} in milliseconds */
export function durationOf({ gated }) {
  return (gated ? GATE : SQUASH)[1] + 100;
}

export class Motion {
  /** @param {NetworkDrawing} drawing @param {Grid} grid @param {Colours} colours */
  constructor(drawing, grid, colours) {
    this.drawing = drawing;
    this.grid = grid;
    this.colours = colours;
    this.network = drawing.network;
    this.sums = /** @type {SumsSpec} */ (this.network.sums);
    this.cell = drawing.view.selected;
    const { step } = this.cell;
    this.column = { step, x: drawing.view.folded ? grid.middle : step };
    this.frame = grid.boxAt([rowId(this.cell), this.column.x]);
    this.home = vectorBox(this.frame, true);
    this.terms = this.selectedTerms();
  }

  /** @param {number} time in milliseconds @returns {Content} */
  at(time) {
    if (this.frame.width === 0) return null; // it has been scrolled out of sight
    const { sums, network } = this;
    const { total, squashed } = this.terms;
    const state = vectorAt(network.shades, this.cell).subarray(0, total.length);
    const result = blend(blend(total, squashed, phase(time, SQUASH)), state, phase(time, GATE));
    const added = phase(time, ADD);
    const hasTwoTerms = Boolean(sums.from_memory);
    const [left, right] = hasTwoTerms ? halves(this.home) : [this.home, this.home];
    const [memoryBox, inputBox] = this.cell.direction === 1 ? [right, left] : [left, right];
    return [
      this.fromMemory(time, between(memoryBox, this.home, added)),
      this.fromBelow(time, between(inputBox, this.home, added)),
      this.draw("result", { shades: result, box: this.home }, added),
      hasTwoTerms && time > TO_STATE[1] && added === 0 && this.sign("+", middleOf(this.home)),
      this.operation(time),
    ];
  }

  /** The shades of the selected state's sum, from `SumsSpec.terms`. */
  selectedTerms() {
    const { layer, direction, step } = this.cell;
    const { terms, directions, steps } = this.network;
    const array = /** @type {NumberArray} */ (terms);
    const count = array.shape[3];
    const first = ((layer * directions + direction) * steps + step) * count;
    const rows = Array.from({ length: count }, (_, index) => {
      return Array.from(rowAt(array, first + index), (shade) => shade * this.sums.reach);
    });
    const [old, fromInput, fromMemory, total, squashed] = rows;
    return { old, fromInput, fromMemory, total, squashed };
  }

  /** @param {number} time @param {Rectangle} end */
  fromMemory(time, end) {
    if (!this.network.recurrent) return null;
    const { old: shades, fromMemory: term } = this.terms;
    const arrow = this.drawing.memoryArrow(this.column, this.cell);
    const source = this.grid.boxAt(arrow.start);
    const isInitial = source.height < this.frame.height / 2; // which is only a letter
    const box = isInitial ? around(middleOf(source), this.home, 0.3) : vectorBox(source, true);
    const name = this.sums.from_memory;
    if (name) return this.journey("memory", time, arrow, name, [{ shades, box }], term, end);
    // With no weights to pass, the old state waits on its arrow for the gate.
    const waiting = around(routeOf(arrow, this.grid).middle, box, SMALLER);
    const gated = phase(time, GATE);
    const place = between(between(box, waiting, phase(time, TO_WEIGHTS)), this.home, gated);
    return this.draw("source memory", { shades, box: place, role: arrow.role }, 1 - gated);
  }

  /** @param {number} time @param {Rectangle} end */
  fromBelow(time, end) {
    const { network, drawing, grid, column, cell } = this;
    const arrows = drawing.arrowsFromBelow(column, cell);
    /** @param {string} row @param {number} x */
    const boxAt = (row, x) => vectorBox(grid.boxAt([row, x]), true);
    const tokens = arrows.map(({ start: [row, x] }) => {
      const shades = rowAt(network.inputs, Math.round(cell.step + x - column.x));
      return { shades, box: boxAt(row, x), tint: "input" };
    });
    const cellsBelow = cell.layer > 0 ? drawing.cellsOf(cell.layer - 1, cell.step) : [];
    const states = cellsBelow.map((below) => {
      return { shades: vectorAt(network.shades, below), box: boxAt(rowId(below), column.x) };
    });
    const sources = cell.layer > 0 ? states : tokens;
    const { fromInput: term } = this.terms;
    return this.journey("input", time, arrows[0], this.sums.from_input, sources, term, end);
  }

  /**
   * Vectors go to the weights on an arrow, and their product goes on from there.
   * @param {string} kind @param {number} time @param {ChainArrow} arrow @param {string} name
   * @param {Traveller[]} sources @param {number[]} term @param {Rectangle} end
   */
  journey(kind, time, arrow, name, sources, term, end) {
    const { middle } = routeOf(arrow, this.grid);
    const { role = "ink" } = arrow;
    const passed = phase(time, THROUGH_WEIGHTS);
    const before = sources.map((source) => {
      const box = between(source.box, around(middle, source.box, SMALLER), phase(time, TO_WEIGHTS));
      return this.draw(`source ${kind}`, { ...source, box, role }, 1 - passed);
    });
    const isUpright = this.home.height > this.home.width;
    const size = kind === "input" && isUpright ? Math.min(50 / this.home.height, SMALLER) : SMALLER;
    const box = between(around(middle, this.home, size), end, phase(time, TO_STATE));
    // Only the sum may stick out of the box.
    const shades = term.map((shade) => clamp(shade, -FULL_SHADE, FULL_SHADE));
    const opacity = passed * (1 - phase(time, ADD) ** 2);
    return [
      before,
      this.draw(`term ${kind}`, { shades, box, role }, opacity),
      time < TO_STATE[1] && weights(name, middle, role, this.colours),
    ];
  }

  /** @param {number} time @returns {Content} what is being done, in place of the state's name */
  operation(time) {
    if (time < ADD[0]) return null;
    let name = this.sums.bias;
    if (time > SQUASH[0] - 100) name = this.sums.activation;
    if (time > GATE[0] - 100 && this.network.gated) name = this.network.words.gates;
    return this.sign(name, { x: middleOf(this.frame).x, y: this.frame.top + 9 });
  }

  /** @param {string} name @param {Point} middle */
  sign(name, middle) {
    const { paper, ink } = this.colours;
    const paints = { ink: paper, fill: ink, stroke: ink };
    return el("g", { class: "sign" }, formulaPlate(name, middle, paints));
  }

  /**
   * On its way, a vector has an outline in the colour of its arrow.
   * @param {string} classes @param {Traveller} traveller @param {number} opacity
   */
  draw(classes, { shades, box, tint, role }, opacity) {
    if (opacity === 0) return null;
    const { colours } = this;
    const plate = role && rectangle(box, { rx: 3, fill: colours.paper, stroke: colours[role] });
    const tiles = vector(shades, role ? vectorBox(box, false, 1.5) : box, colours, tint);
    return el("g", { class: classes, opacity: rounded(opacity) }, plate, tiles);
  }
}

/** @param {number} time @param {number[]} span @returns {number} from 0 to 1, gently at both ends */
function phase(time, [start, end]) {
  const share = clamp((time - start) / (end - start), 0, 1);
  return share * share * (3 - 2 * share);
}

/** @param {number[]} from @param {ArrayLike<number>} to @param {number} share */
function blend(from, to, share) {
  return from.map((value, index) => value + (to[index] - value) * share);
}

/** @param {Rectangle} from @param {Rectangle} to @param {number} share @returns {Rectangle} */
function between(from, to, share) {
  const [start, end] = [from, to].map((box) => [box.left, box.top, box.width, box.height]);
  const [left, top, width, height] = blend(start, end, share);
  return { left, top, width, height };
}

/** @param {Point} middle @param {Rectangle} like @param {number} scale @returns {Rectangle} */
function around({ x, y }, like, scale) {
  const [width, height] = [like.width * scale, like.height * scale];
  return { left: x - width / 2, top: y - height / 2, width, height };
}

/** @param {Rectangle} box @returns {Rectangle[]} two vectors, with each unit beside its fellow */
function halves(box) {
  if (box.height > box.width) {
    const width = box.width / 2 - 2;
    return [box.left, box.left + width + 4].map((left) => ({ ...box, left, width }));
  }
  const height = box.height / 2 - 1;
  return [box.top, box.top + height + 2].map((top) => ({ ...box, top, height }));
}
