// <rv-backprop>: the diagram, with a loss above it and the gradient's way back through it.
// Its walk is the forward one in reverse, without the cells that the gradient never reaches.

import { Diagram } from "../../ui/web/diagram/diagram.js";
import { textWidth } from "../../ui/web/diagram/layout.js";
import { legend } from "../../ui/web/diagram/legend.js";
import { readout } from "../../ui/web/diagram/parts.js";
import { stateSymbol, vectorAt } from "../../ui/web/diagram/symbols.js";
import { forwardOrder, Walk } from "../../ui/web/diagram/walk.js";
import { defineFigure, el, unpack } from "../../ui/web/dom.js";
import { BAR_SIZE, BackpropDrawing, fateAt, isReached } from "./backprop_drawing.js";

/** @import { Board } from "../../ui/web/board.js" */
/** @import { Viewpoint } from "../../ui/web/diagram/network.js" */

/** @type {Record<string, string>} the gradient goes to the left, so ← leads on */
const MIRRORED = { next: "previous", previous: "next" };

class Backprop extends Diagram {
  get flow() {
    return /** @type {Flow} */ (this.unpacked);
  }

  /** @param {Board} board */
  draw(board) {
    super.draw(board);
    /** @type {Flow | undefined} */
    this.unpacked = unpackFlow(/** @type {BackpropSpec} */ (this.given.spec));
    const cells = forwardOrder(this.network).reverse();
    const reached = cells.filter((cell) => isReached(this.flow, cell));
    this.walk = new Walk(reached.length > 0 ? reached : cells);
  }

  /** @param {DrawnNetwork} network @param {Viewpoint} view */
  drawing(network, view) {
    return new BackpropDrawing(network, view, this.flow, this.walking);
  }

  legendKeys() {
    return [{ role: "gradient", text: this.network.words.gradient }];
  }

  legend() {
    return legend(this.legendKeys(), el("span", {}, this.network.words.clicks));
  }

  explanation() {
    const { network, selected, flow } = this;
    const { words } = network;
    const name = [el("span", { class: "math" }, "∂", el("i", {}, "L"), "/∂")];
    name.push(stateSymbol(network, selected));
    const fate = words[fateAt(flow, selected)];
    return readout(name, vectorAt(flow.gradients, selected), network.hidden, fate && ` (${fate})`);
  }

  next() {
    this.walkBy(1);
  }

  /** @param {string} action */
  act(action) {
    super.act(MIRRORED[action] ?? action);
  }
}

/** @param {BackpropSpec} spec @returns {Flow} */
function unpackFlow(spec) {
  const texts = spec.outputs.flatMap(({ bars }) => bars.map(({ name, share }) => name + share));
  return {
    ...spec,
    scores: unpack(spec.scores),
    above: unpack(spec.above),
    handed: unpack(spec.handed),
    gradients: unpack(spec.gradients),
    barWidth: textWidth(texts, 0.85 * BAR_SIZE) + 12, // a bar's text may be set a little smaller
  };
}

defineFigure("rv-backprop", Backprop);
