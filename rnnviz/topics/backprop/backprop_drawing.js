// What learning adds to the network's drawing: outputs, targets and losses above the states, and
// beside each arrow another that brings the gradient back.

import { clamp } from "../../ui/web/diagram/layout.js";
import { NetworkDrawing } from "../../ui/web/diagram/network.js";
import { cellKey, rowId } from "../../ui/web/diagram/network_data.js";
import { vectorAt } from "../../ui/web/diagram/symbols.js";

/** @import { StepColumn, Viewpoint } from "../../ui/web/diagram/network.js" */

export const BAR_SIZE = 12.5;
const BESIDE = 12; // from a forward arrow to its gradient
const WIDEST_BAR = 128;

/** @param {string} fate */
function isBadged(fate) {
  return ["vanished", "exploded", "blocked"].includes(fate);
}

/** @param {Flow} flow @param {Position} position */
export function fateAt({ fates }, { layer, direction, step }) {
  return fates[layer][direction][step];
}

/** @param {Flow} flow @param {Position} position */
export function isReached(flow, position) {
  return !["unreached", "cut"].includes(fateAt(flow, position));
}

export class BackpropDrawing extends NetworkDrawing {
  namesWeights = false; // the gradient's sizes take the room of those names

  /**
   * @param {DrawnNetwork} network @param {Viewpoint} view @param {Flow} flow
   * @param {boolean} walking
   */
  constructor(network, view, flow, walking) {
    // The forward pass is over. It is the gradient that a walk has yet to bring.
    super(network, { ...view, isComputed: () => true });
    this.hasArrived = view.isComputed;
    this.flow = flow;
    this.walking = walking;
    this.barRows = flow.outputs[0].bars.map((_, index) => `bar ${index}`);
    this.output = `${this.barRows[0]}..${this.barRows.at(-1)}`;
  }

  outputRows() {
    const { words } = this.network;
    const bars = this.barRows.map((id, index) => {
      return { id, name: words.output, height: 16, gap: index === 0 ? 34 : 1 };
    });
    return [
      { id: "target", name: words.target, height: 24 },
      { id: "loss", name: words.loss, height: 26, gap: 2 },
      ...bars,
      { id: "scoring", height: this.bidirectional ? 10 : 0 },
    ];
  }

  sizes() {
    const { layers, directions } = this.network;
    return layers * directions > 1 ? { height: 64, gap: 40 } : { height: 88, gap: 36 };
  }

  /** Between two layers or two directions, the sizes of two arrows meet. A badge is wide too. */
  leastPitch() {
    const { network, flow } = this;
    const isCrowded = network.layers * network.directions > 1 || flow.fates.flat(2).some(isBadged);
    return Math.max(super.leastPitch(), isCrowded ? 108 : 70, Math.min(flow.barWidth, WIDEST_BAR));
  }

  emphasisOf() {
    return { width: 1.2 };
  }

  /** @param {StepColumn} column */
  addColumn(column) {
    super.addColumn(column);
    this.addOutput(column.step);
    this.addLoss(column.step);
    for (let layer = 0; layer < this.network.layers; layer++) {
      this.addGradientFromAbove(column.step, layer);
      for (const cell of this.cellsOf(layer, column.step)) this.addGradientToLastStep(cell);
    }
  }

  /**
   * It says so, if its gradient has vanished or exploded.
   * @param {StepColumn} column @param {Position} cell
   */
  stateNode(column, cell) {
    const fate = fateAt(this.flow, cell);
    const badge = { text: this.network.words[fate], role: "gradient" };
    const node = super.stateNode(column, cell);
    return isBadged(fate) && this.hasArrived(cell) ? { ...node, badge } : node;
  }

  // Forward to a loss

  get barWidth() {
    return Math.min(this.pitch - 7, WIDEST_BAR);
  }

  /** @param {number} step */
  addOutput(step) {
    const { output, barWidth: width } = this;
    this.arrows.push({ start: [this.topRow, step], end: [output, step], width: 1.2 });
    this.nodes.push({ at: [output, step], classes: "chances", frame: "rule", width, padding: 2 });
    this.flow.outputs[step].bars.forEach(({ name, share, probability, target }, index) => {
      this.nodes.push({
        at: [this.barRows[index], step],
        classes: target ? "chance aimed" : "chance",
        width,
        text: name,
        aside: target ? share : undefined, // the loss depends on this one alone
        tip: share,
        size: BAR_SIZE,
        bold: target,
        share: probability,
        tint: target ? "middle" : undefined,
      });
    });
  }

  /**
   * A click on a loss sends it back alone, and another click sends all.
   * @param {number} step
   */
  addLoss(step) {
    const { outputs, sent } = this.flow;
    const { target, loss, sends } = outputs[step];
    this.nodes.push({
      at: ["target", step],
      classes: "target",
      text: target ?? this.network.words.no_target,
      size: 14,
      bold: target !== null,
      ink: target === null ? "muted" : "ink",
      cell: cellKey({ ...this.view.selected, step }),
    });
    if (loss === null) return;
    this.arrows.push({ start: [this.output, step], end: ["loss", step], width: 1.2 });
    this.nodes.push({
      at: ["loss", step],
      classes: sends ? "loss sends" : "loss",
      frame: sends ? "gradient" : "rule",
      width: this.barWidth + 4,
      formula: `L_${this.network.first + step} = ${loss}`,
      size: 14,
      bold: sends,
      set: { loss: sent === step + 1 ? 0 : step + 1, step: step + 1 },
    });
  }

  // Backward

  /** @param {number} step @param {number} layer */
  addGradientFromAbove(step, layer) {
    const { flow, network } = this;
    const cells = this.cellsOf(layer, step);
    if (!cells.some(this.hasArrived)) return;
    const size = flow.above.values[layer * network.steps + step];
    /** @param {string} upper @param {string} lower @param {number} passed */
    const down = (upper, lower, passed) => {
      this.addGradient({ start: [upper, step], end: [lower, step], shift: -BESIDE }, passed, cells);
    };
    if (layer < network.layers - 1) {
      const isSent = this.cellsOf(layer + 1, step).some((cell) => isReached(flow, cell));
      if (isSent) down(this.layerRow(layer + 1), this.layerRow(layer), size);
    } else if (flow.outputs[step].sends) {
      down("loss", this.output, flow.scores.values[step]);
      down(this.output, this.topRow, size);
      if (this.bidirectional) down("joined", this.layerRow(layer), size);
    }
  }

  /** @param {Position} cell */
  addGradientToLastStep(cell) {
    const { network, flow } = this;
    if (!network.recurrent || this.isFirst(cell) || !isReached(flow, cell)) return;
    const receiver = { ...cell, step: cell.step + (cell.direction === 1 ? 1 : -1) };
    const row = rowId(cell);
    /** @type {ChainArrow} */
    const way = { start: [row, cell.step], end: [row, receiver.step], shift: BESIDE };
    if (flow.cuts[cell.direction][cell.step]) {
      const cut = { classes: "cut", role: "gradient", width: 0, text: network.words.cut };
      if (this.hasArrived(cell)) this.arrows.push({ ...way, ...cut, bold: true });
    } else if (this.hasArrived(receiver)) {
      this.addGradient(way, vectorAt(flow.handed, cell)[0], [receiver]);
    }
  }

  /**
   * Its width grows with its size. During a walk, it grows toward the selected cell.
   * @param {ChainArrow} way @param {number} size @param {Position[]} receivers
   */
  addGradient(way, size, receivers) {
    const isArriving = this.walking && receivers.some(this.isChosen);
    const course = way.start[0] === way.end[0] ? "handed" : "downward";
    this.arrows.push({
      ...way,
      classes: `flow ${course} ${isArriving ? "arriving" : ""}`,
      role: "gradient",
      width: clamp(1 + 4.5 * size ** 0.4, 1, 10),
      dashed: size < this.flow.least,
      text: sizeText(size),
      bold: true,
    });
  }
}

/** A figure or two, which is all that an arrow has room for. @param {number} size */
function sizeText(size) {
  if (size === 0) return "0";
  if (!Number.isFinite(size)) return "∞";
  if (size >= 10 && size < 1000) return size.toFixed(0);
  if (size >= 0.01 && size < 10) return size.toPrecision(2);
  if (size >= 0.001 && size < 0.01) return size.toPrecision(1);
  return size.toExponential(0).replace("+", "").replace("-", "−");
}
