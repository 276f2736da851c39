// Saves drawings as one SVG file, for slides. Its text can still be edited there.
import { saveBlob } from "../browser.js";
import { el, flatten, patch, SVG } from "../dom.js";
import { PLAIN_FONT, textWidth } from "./layout.js";
import { drawnLegend } from "./legend.js";
import { label } from "./nodes.js";

const MARGIN = 14;
const TITLE = { size: 16, height: 28 };
const FOR_THE_PAGE = ["class", "role", "tabindex", "data-cell"];
const NOT_IN_XML = /[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu;

/**
 * They stand side by side under their titles, above the one legend.
 * @param {string} name @param {WholeDrawing[]} drawings @param {ChainKey[]} keys
 * @param {Colours} colours
 */
export function saveDrawings(name, drawings, keys, colours) {
  const top = MARGIN + (drawings.some(({ title }) => title) ? TITLE.height : 0);
  const heading = { fill: colours.ink, size: TITLE.size, bold: true, anchor: "start" };
  let left = MARGIN;
  const placed = drawings.map(({ shapes, width, title = "" }) => {
    const transform = `translate(${left} ${top})`;
    left += Math.max(width, 1.1 * textWidth([title], TITLE.size)) + 2 * MARGIN;
    const above = title && label(title, { x: 0, y: -TITLE.height / 2 }, heading);
    return el("g", { transform }, above, shapes);
  });
  const bottom = top + Math.max(...drawings.map(({ height }) => height));
  const legend = drawnLegend(keys, left - 3 * MARGIN, colours);
  const width = Math.ceil(Math.max(left - MARGIN, legend.width + 2 * MARGIN));
  const height = Math.ceil(bottom + legend.height + MARGIN);
  const content = [
    el("rect", { width, height, fill: colours.paper }),
    placed,
    el("g", { transform: `translate(${MARGIN} ${bottom + 4})` }, legend.shapes),
  ];
  const frame = { width, height, viewBox: `0 0 ${width} ${height}`, "font-family": PLAIN_FONT };
  const holder = document.createElementNS(SVG, "g");
  patch(holder, flatten([el("svg", frame, content)]));
  for (const shape of holder.querySelectorAll("*")) {
    for (const name of FOR_THE_PAGE) shape.removeAttribute(name);
  }
  const text = new XMLSerializer().serializeToString(holder.children[0]);
  saveBlob(`${name}.svg`, new Blob([text.replace(NOT_IN_XML, "\uFFFD")]));
}
