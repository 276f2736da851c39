// How the diagram shows a vector: its name, its colours and its numbers.
import { el } from "../dom.js";

export const FULL_SHADE = 127;

/**
 * @param {string} name
 * @param {string | number} subscript
 * @param {string} superscript
 * @param {string} arrow stands above the name
 */
function symbol(name, subscript, superscript = "", arrow = "") {
  return el("span", { class: "math" }, [
    arrow && el("span", { class: "arrow" }, arrow),
    el("i", {}, name),
    el("sub", {}, String(subscript)),
    superscript && el("sup", {}, superscript),
  ]);
}

/**
 * H_t, with its layer and its direction where the network has more than one.
 * @param {DrawnNetwork} network
 * @param {Position} position
 */
export function stateSymbol(network, { layer, direction, step }) {
  const superscript = network.layers > 1 ? `(${layer + 1})` : "";
  const arrow = network.directions > 1 ? ["→", "←"][direction] : "";
  return symbol("H", network.first + step, superscript, arrow);
}

/**
 * The same in a drawing.
 * @param {DrawnNetwork} network
 * @param {Position} position
 */
export function stateFormula(network, { layer, direction, step }) {
  const superscript = network.layers > 1 ? `^(${layer + 1})` : "";
  const arrow = network.directions > 1 ? ["→", "←"][direction] : "";
  return `${arrow}H_${network.first + step}${superscript}`;
}

/**
 * One row of an array, whose last axis is the row.
 * @param {NumberArray} array
 * @param {number} index counts over all the other axes
 */
export function rowAt({ values, shape }, index) {
  const length = shape[shape.length - 1];
  return values.subarray(index * length, (index + 1) * length);
}

/**
 * @param {NumberArray} array [layers, directions, steps, units]
 * @param {Position} position
 */
export function vectorAt(array, { layer, direction, step }) {
  const [, directions, steps] = array.shape;
  return rowAt(array, (layer * directions + direction) * steps + step);
}

/** @param {string} colour #rrggbb */
export function channels(colour) {
  return [1, 3, 5].map((start) => Number.parseInt(colour.slice(start, start + 2), 16));
}

/** @param {number[]} bytes the inverse of `channels` */
export function hex(bytes) {
  return `#${bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("")}`;
}

/** @param {number[]} from @param {number[]} to @param {number} shade from 0 to 127 */
export function mix(from, to, shade) {
  return from.map((start, channel) => {
    const distance = to[channel] - start;
    return Math.round(start + (distance * shade) / FULL_SHADE);
  });
}

/**
 * Four decimals, like `number` in ui/markup.py. Only a true zero prints as 0.
 * @param {number} value
 */
export function formatNumber(value) {
  if (value === 0) return "0";
  if (!Number.isFinite(value)) return "∞";
  const fitsDecimals = Math.abs(value) >= 5e-5 && Math.abs(value) < 1e6;
  const text = fitsDecimals ? value.toFixed(4) : value.toExponential(2);
  return text.replaceAll("-", "−");
}
