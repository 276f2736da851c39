// A chain's legend: on the page as HTML, which wraps, and in a saved drawing as shapes.
import { el } from "../dom.js";
import { SMALL, textWidth } from "./layout.js";
import { label, vector } from "./nodes.js";

const LINE_HEIGHT = 22;
const RAMP = [-127, -95, -64, -32, 0, 32, 64, 95, 127];

/** @param {ChainKey[]} keys @param {Content} [more] */
export function legend(keys, more) {
  const entries = keys.map(({ text, role, dashed, ends }) => {
    const line = role && el("b", { class: `key ${role} ${dashed ? "dashed" : ""}` });
    const ramp = ends && [` ${ends[0]}`, el("b", { class: "ramp" }), ends[1]];
    return el("span", {}, line, text, ramp);
  });
  return el("p", { class: "legend" }, entries, more);
}

/**
 * @param {ChainKey[]} keys @param {number} width after which a new line begins
 * @param {Colours} colours
 * @returns {WholeDrawing}
 */
export function drawnLegend(keys, width, colours) {
  const look = { fill: colours.muted, anchor: "start" };
  const place = { x: 0, y: LINE_HEIGHT / 2 };
  let widest = 0;
  const shapes = keys.map(({ text, role, dashed, ends }) => {
    const words = ends ? `${text} ${ends[0]}` : text;
    const indent = role ? 22 : 0;
    const afterWords = indent + textWidth([words], SMALL) + 5;
    const length = afterWords + (ends ? 68 + textWidth([ends[1]], SMALL) : 0);
    if (place.x > 0 && place.x + length > width) {
      place.x = 0;
      place.y += LINE_HEIGHT;
    }
    const { x, y } = place;
    place.x += length + 14;
    widest = Math.max(widest, x + length);
    const stroke = { "stroke-width": 3, "stroke-dasharray": dashed ? "4 3" : undefined };
    return [
      role && el("path", { d: `M${x} ${y}h16`, stroke: colours[role], ...stroke }),
      label(words, { x: x + indent, y }, look),
      ends && vector(RAMP, { left: x + afterWords, top: y - 5, width: 63, height: 10 }, colours),
      ends && label(ends[1], { x: x + afterWords + 68, y }, look),
    ];
  });
  return { width: widest, height: keys.length > 0 ? place.y + LINE_HEIGHT / 2 : 0, shapes };
}
