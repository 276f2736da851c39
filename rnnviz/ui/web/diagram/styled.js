// An <svg> that a style sheet colours, such as the circuit, made ready for `saveDrawings`.
import { el } from "../dom.js";
import { rounded, TO_BASELINE } from "./nodes.js";
import { hex } from "./symbols.js";

const PAINTS = ["fill", "stroke"];
const SHAPE = ["opacity", "stroke-width", "stroke-dasharray", "stroke-linecap", "stroke-linejoin"];
const TEXT = ["font-size", "font-style", "font-weight", "text-anchor", "paint-order"];

/** @param {SVGSVGElement} svg @returns {WholeDrawing} as large as it is on the page */
export function withItsStyles(svg) {
  const { left, top, width, height } = svg.getBoundingClientRect();
  const { a: scale, e: x, f: y } = /** @type {DOMMatrix} */ (svg.getScreenCTM());
  const transform = `translate(${rounded(x - left)} ${rounded(y - top)}) scale(${scale})`;
  return { width, height, shapes: el("g", { transform }, [...svg.childNodes].map(copied)) };
}

/** @param {Node} node @returns {Content} with its computed style as attributes */
function copied(node) {
  if (node instanceof Text) return node.data;
  if (!(node instanceof SVGGraphicsElement)) return null; // such as a tooltip
  const style = getComputedStyle(node);
  if (style.display === "none" || style.visibility === "hidden") return null;
  /** @type {Attributes} */
  const attributes = {};
  for (const { name, value } of node.attributes) {
    if (!/^(style$|data-|aria-)/.test(name)) attributes[name] = value;
  }
  for (const name of PAINTS) Object.assign(attributes, paint(name, style));
  for (const name of node instanceof SVGTextContentElement ? [...SHAPE, ...TEXT] : SHAPE) {
    attributes[name] = style.getPropertyValue(name).replaceAll("px", "");
  }
  if (node.localName === "text" && style.dominantBaseline !== "auto") {
    const drop = TO_BASELINE * Number.parseFloat(style.fontSize);
    attributes.y = rounded(Number(attributes.y ?? 0) + drop);
  }
  const tag = node.localName === "a" ? "g" : node.localName;
  return el(tag, attributes, [...node.childNodes].map(copied));
}

/**
 * A computed colour as #rrggbb and an opacity, which every program reads.
 * @param {string} property @param {CSSStyleDeclaration} style
 */
function paint(property, style) {
  const colour = style.getPropertyValue(property);
  if (colour === "none") return { [property]: colour };
  const [red, green, blue, alpha = 1] = colour.match(/[\d.]+/g)?.map(Number) ?? [];
  const scale = colour.startsWith("color(") ? 255 : 1;
  const channels = [red, green, blue].map((channel) => Math.round(channel * scale));
  const opacity = alpha * Number(style.getPropertyValue(`${property}-opacity`));
  return { [property]: hex(channels), [`${property}-opacity`]: opacity };
}
