// What stands around the network's drawing: a heading above, and the toolbar and numbers below.
import { el } from "../dom.js";
import { DIRECTIONS } from "./network_data.js";
import { formatNumber } from "./symbols.js";

/**
 * @param {DrawnNetwork} network @param {boolean} folded @param {boolean} playing
 * @param {string} name of the file that it is saved as
 * @param {Content} legend
 */
export function toolbar({ words, brief }, folded, playing, name, legend) {
  const playLabel = playing ? words.pause : words.play;
  const player = el("div", { class: "player" }, [
    playerButton("previous", "‹", words.previous),
    playerButton("play", playLabel, playLabel),
    playerButton("next", "›", words.next),
  ]);
  const folding = el("div", { class: "segments" }, [
    el("button", { type: "button", set: { fold: 0 }, "aria-pressed": !folded }, words.unrolled),
    el("button", { type: "button", set: { fold: 1 }, "aria-pressed": folded }, words.folded),
  ]);
  const named = { "aria-label": words.save, title: words.save };
  const save = el("button", { type: "button", class: "quiet", svg: name, ...named }, "↓ SVG");
  return el("div", { class: "row" }, player, legend, save, !brief && folding);
}

/** @param {DrawnNetwork} network @returns {ChainKey[]} the entries of its legend */
export function networkKeys({ words, recurrent, directions, limit, log }) {
  const keys = [{ role: "input", text: words.from_input }];
  if (recurrent && directions > 1) {
    keys.push(...DIRECTIONS.map((role) => ({ role, text: words[role] })));
  } else if (recurrent) {
    keys.push({ role: "forward", text: words.memory });
  }
  return [...keys, { text: words.value, ends: [`−${limit}`, limit + (log ? words.log : "")] }];
}

/** @param {DrawnNetwork} network */
export function heading({ title, remark }) {
  return title && el("p", { class: "heading" }, el("strong", {}, title), remark && ` ${remark}`);
}

/** @param {string} action @param {string} text @param {string} label */
function playerButton(action, text, label) {
  const named = { "aria-label": label, title: label };
  return el("button", { type: "button", class: "plain", "data-act": action, ...named }, text);
}

/**
 * @param {Content} name of a vector
 * @param {NumberArray["values"]} first its first few numbers
 * @param {number} units how many it has
 * @param {Content} [remark]
 */
export function readout(name, first, units, remark) {
  const numbers = Array.from(first, formatNumber);
  if (numbers.length < units) numbers.push("…");
  const vector = ` = [${numbers.join(", ")}]`;
  return el("p", { class: "readout", "aria-live": "polite" }, name, vector, remark);
}

/** @param {DrawnNetwork} network @param {boolean} folded */
export function caption({ words, directions, carries }, folded) {
  const otherStates = carries.filter((name) => name !== "h");
  return el("p", { class: "note" }, [
    folded ? words.folded_note : words.unrolled_note,
    directions > 1 && words.pair_note,
    otherStates.map((name) => words[`state_${name}`]),
  ]);
}
