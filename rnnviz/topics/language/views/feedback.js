// The last few steps of writing: each token that comes out at the top goes back in at the bottom.

import { rowAt } from "../../../ui/web/diagram/symbols.js";
import { el } from "../../../ui/web/dom.js";
import { chanceOf, labelOf, percent } from "./bars.js";

const GUTTER = 54; // about what the rows' names take
const PITCH = 96;
const TOKEN = { width: 36, size: 19 };
const STATE = { width: 56, size: 14 };

/** @typedef {{ nodes: ChainNode[], arrows: ChainArrow[] }} Marks */

/**
 * Step n reads token n and gives token n + 1. Step −1 gives a first token that wasn't typed.
 * @param {Writing} writing
 * @param {number} step from 1
 * @param {number} width
 */
export function feedback(writing, step, width) {
  const { start, ended, steps, words, recurrent } = writing;
  const chosen = start + step - 1;
  const last = ended && step === steps ? chosen - 1 : chosen;
  const room = Math.max(Math.floor((width - GUTTER) / PITCH), 2);
  const first = Math.max(last - room + 1, start === 0 ? -1 : 0);
  /** @type {Marks} */
  const marks = { nodes: [], arrows: [] };
  for (let index = first; index <= last; index++) {
    const x = index - first;
    const isNewest = index === chosen - 1;
    const gives = index < chosen && index + 1 >= start;
    if (index < 0) marks.nodes.push(counts(writing, x));
    else reads(marks, writing, index, x, index === chosen);
    if (gives) output(marks, writing, index + 1, x, isNewest);
    if (gives && index < last) marks.arrows.push(loop(x, isNewest));
    if (recurrent && index >= 0 && index < last) {
      marks.arrows.push({ start: ["state", x], end: ["state", x + 1], role: "forward" });
    }
  }
  const rows = [
    { id: "chance", height: 16 },
    { id: "output", name: words.output, height: 32 },
    { id: "state", name: words.state, height: 40, gap: 26 },
    { id: "input", name: words.input, height: 32, gap: 26 },
  ];
  const spec = { label: words.diagram, steps: room, rows, ...marks, legend: legend(writing) };
  return el("rv-chain", { class: "feedback", spec });
}

/**
 * @param {Marks} marks @param {Writing} writing @param {number} index @param {number} x
 * @param {boolean} isComing whether its state is yet to be computed
 */
function reads({ nodes, arrows }, writing, index, x, isComing) {
  const text = labelOf(writing, writing.tokens[index]);
  const state = isComing
    ? { frame: "muted", dashed: true, classes: "coming" }
    : { frame: "forward", shades: rowAt(writing.shades, index) };
  nodes.push({ at: ["input", x], ...TOKEN, text, frame: "input", bold: isComing });
  nodes.push({ at: ["state", x], ...STATE, formula: `H_${index + 1}`, ...state });
  arrows.push({ start: ["input", x], end: ["state", x], role: "input" });
}

/**
 * What stands in for a state before the first token.
 * @param {Writing} writing @param {number} x @returns {ChainNode}
 */
function counts({ words }, x) {
  return { at: ["state", x], ...STATE, size: 12, text: words.counts, frame: "muted", dashed: true };
}

/**
 * @param {Marks} marks @param {Writing} writing @param {number} index of the token that comes out
 * @param {number} x @param {boolean} isNewest
 */
function output({ nodes, arrows }, writing, index, x, isNewest) {
  const text = labelOf(writing, writing.tokens[index]);
  const chance = percent(chanceOf(writing, index - writing.start + 1));
  const look = isNewest ? { fill: "ink", ink: "paper" } : { frame: "muted" };
  nodes.push({ at: ["output", x], ...TOKEN, text, ...look });
  nodes.push({ at: ["chance", x], text: chance, size: 12, ink: "muted" });
  arrows.push({ start: ["state", x], end: ["output", x] });
}

/**
 * From the token that came out, down to the next step's input.
 * @param {number} x @param {boolean} isNewest @returns {ChainArrow}
 */
function loop(x, isNewest) {
  const look = { role: "input", dashed: true, width: isNewest ? 2.5 : 1.4 };
  return { start: ["output", x], end: ["input", x + 1], route: "around", ...look };
}

/** @param {Writing} writing @returns {ChainKey[]} */
function legend({ words, recurrent }) {
  return [
    { role: "input", dashed: true, text: words.loop },
    ...(recurrent ? [{ role: "forward", text: words.memory }] : []),
    { text: words.units, ends: [`−${words.limit}`, words.limit] },
  ];
}
