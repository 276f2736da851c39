// The shapes of a chain's nodes: frames, texts, formulas, and vectors as colours.
import { el } from "../dom.js";
import { middleOf, SMALL, textWidth, USUAL_FONT_SIZE } from "./layout.js";
import { channels, FULL_SHADE, hex, mix } from "./symbols.js";

/** @import { Grid } from "./layout.js" */
/** @typedef {{ fill: string, size?: number, bold?: boolean, anchor?: string }} Lettering */

export const FAINT = 0.22;
// From the middle of a line down to its baseline, in font sizes. Few programs that open an SVG file
// know `dominant-baseline`.
export const TO_BASELINE = 0.35;
const SCRIPT = 0.76; // the size of a subscript or a superscript, beside its letter's
const HEAD = 19; // holds the formula above a vector
const INSET = 4;
const STRIPE = 2.5; // a thinner tile is only a stripe
const BOLD = 1.08; // how much wider such letters are
/** @type {Record<string, number>} the greys are fainter than a colour */
const WASHES = { ink: 0.05, muted: 0.14 };
const MATH_FONT = '"Source Serif", Cambria, Georgia, "Times New Roman", serif';
const SYMBOL = /(?<![A-Za-z])([A-Zb])(?![A-Za-z])(?:_([\w+−]+))?(?:\^(\(\d+\)))?/g;

/** @param {ChainNode} node @param {Rectangle} box @param {Colours} colours */
export function nodeShape(node, box, colours) {
  const { shades, badge, set, cell, chosen, faint } = node;
  const classes = [node.classes ?? "node", chosen && "chosen", faint && "later"];
  const isButton = Boolean(set || cell);
  const attributes = {
    class: classes.filter(Boolean).join(" "),
    "text-decoration": node.underlined ? "underline" : undefined,
    opacity: faint && !shades ? FAINT : undefined,
    role: isButton ? "button" : undefined,
    tabindex: set ? 0 : undefined,
    "aria-label": node.label,
    "aria-pressed": set && chosen,
    "data-cell": cell,
    set,
  };
  return el(set ? "a" : "g", attributes, [
    node.tip && el("title", {}, node.tip),
    (isButton || node.frame || node.wash || node.fill) && frame(node, box, colours),
    node.share !== undefined && bar(node, box, colours),
    shades && !faint && vector(shades, vectorBox(box, Boolean(node.formula)), colours, node.tint),
    writing(node, box, colours),
    badge && badgeShape(badge.text, badge.role, box, colours),
  ]);
}

/** @param {ChainNode} node @param {Rectangle} box @param {Colours} colours */
function frame({ frame: role, wash, fill, chosen, faint, dashed, round = 7 }, box, colours) {
  const plain = role ? colours.paper : "none";
  const paper = fill ? colours[fill] : plain;
  const line = role && (chosen ? colours.ink : colours[faint ? "rule" : role]);
  return rectangle(box, {
    class: "frame",
    rx: round,
    fill: wash ? washed(colours, wash, WASHES[wash] ?? 0.24) : paper,
    stroke: line,
    "stroke-width": role && (chosen ? 2.4 : 1.2),
    "stroke-dasharray": dashed || faint ? "4 3" : undefined,
  });
}

/** @param {ChainNode} node @param {Rectangle} box @param {Colours} colours */
function bar({ share = 0, tint }, box, colours) {
  const fill = tint ? colours[tint] : washed(colours, "ink", 0.14);
  return rectangle({ ...box, width: box.width * share }, { class: "share", rx: 2, fill });
}

/** @param {ChainNode} node @param {Rectangle} box @param {Colours} colours @returns {Content} */
function writing(node, box, colours) {
  const { text = "", aside = "", bold, shades, size = USUAL_FONT_SIZE } = node;
  if (node.optional && box.width < 2 * size) return null;
  const { x, y } = middleOf(box);
  const fill = colours[node.faint && shades ? "muted" : (node.ink ?? "ink")];
  const weight = bold ? BOLD : 1;
  if (node.formula) {
    const place = { x, y: shades ? box.top + HEAD / 2 + 1 : y };
    const fitted = Math.min(size, (box.width - 4) / (formulaWidth(node.formula, 1) * weight));
    return formula(node.formula, place, { fill, size: fitted, bold });
  }
  const lines = text.split("\n");
  const width = (textWidth(lines, 1) + textWidth([aside], 1)) * weight;
  const look = { fill, bold, size: Math.min(size, (box.width - (aside ? 5 : 2)) / width) };
  if (aside || node.share !== undefined) {
    return [
      label(text, { x: box.left + 3, y }, { ...look, anchor: "start" }),
      aside && label(aside, { x: box.left + box.width - 3, y }, { ...look, anchor: "end" }),
    ];
  }
  return text && paragraph(lines, { x, y }, look);
}

/** @param {string} text @param {string} role @param {Rectangle} box @param {Colours} colours */
function badgeShape(text, role, box, colours) {
  const middle = { x: middleOf(box).x, y: box.top + box.height - 11 };
  return el("g", { class: "badge" }, [
    plate(middle, textWidth([text], SMALL) + 8, 16, { fill: colours[role] }),
    label(text, middle, { fill: colours.paper }),
  ]);
}

/**
 * @param {Rectangle} box of a node @param {boolean} named whether a formula stands above
 * @param {number} most that the vector stands back from the box's sides
 */
export function vectorBox({ left, top, width, height }, named, most = INSET) {
  const inset = Math.min(most, width / 8, height / 6);
  const above = named ? HEAD + 2 : inset;
  const size = { width: width - 2 * inset, height: height - above - inset };
  return { left: left + inset, top: top + above, ...size };
}

/**
 * One tile for each unit. A shade beyond the scale's end makes its tile stick out.
 * @param {ArrayLike<number>} shades from −127 to 127
 * @param {Rectangle} box @param {Colours} colours
 * @param {string} tint the colour for values above zero
 */
export function vector(shades, box, colours, tint = "positive") {
  const isUpright = box.height > box.width;
  const pitch = (isUpright ? box.height : box.width) / shades.length;
  const gap = pitch < 5 ? 0 : Math.min(pitch / 8, 2);
  const [zero, positive, negative] = ["zero", tint, "negative"].map((role) =>
    channels(colours[role]),
  );
  const middle = middleOf(box);
  const tiles = Array.from(shades, (shade, unit) => {
    const strength = Math.min(Math.abs(shade), FULL_SHADE);
    const fill = hex(mix(zero, shade > 0 ? positive : negative, strength));
    const growth = Math.sqrt(Math.max(Math.abs(shade) / FULL_SHADE, 1));
    const breadth = (isUpright ? box.width : box.height) * growth;
    const [start, length] = [unit * pitch + gap / 2, pitch - gap];
    const tile = isUpright
      ? { left: middle.x - breadth / 2, top: box.top + start, width: breadth, height: length }
      : { left: box.left + start, top: middle.y - breadth / 2, width: length, height: breadth };
    return { tile, fill };
  });
  if (pitch < STRIPE) return stripes(tiles);
  return tiles.map(({ tile, fill }) => rectangle(tile, { class: "tile", rx: gap * 1.5, fill }));
}

/**
 * A large network has thousands of thin tiles in sight. One path for each colour is drawn faster.
 * @param {{ tile: Rectangle, fill: string }[]} tiles
 */
function stripes(tiles) {
  /** @type {Map<string, string>} */
  const outlines = new Map();
  for (const { tile, fill } of tiles) {
    const [left, top, width, height] = [tile.left, tile.top, tile.width, tile.height].map(rounded);
    const outline = `M${left} ${top}h${width}v${height}h${-width}z`;
    outlines.set(fill, (outlines.get(fill) ?? "") + outline);
  }
  return Array.from(outlines, ([fill, d]) => el("path", { class: "stripes", d, fill }));
}

/**
 * A name that several rows share is written once, beside them all.
 * @param {Grid} grid @param {Colours} colours
 */
export function rowNames(grid, colours) {
  const look = { fill: colours.muted, size: SMALL, anchor: "start" };
  const names = [...new Set(grid.spec.rows.map(({ name }) => name))].map((name) => {
    if (!name) return null;
    const ids = grid.spec.rows.filter((row) => row.name === name).map(({ id }) => id);
    const { top, height } = grid.rowOf(`${ids[0]}..${ids.at(-1)}`);
    return paragraph(grid.linesOf(name), { x: grid.indent, y: top + height / 2 }, look);
  });
  return el("g", { class: "row-names" }, names);
}

// Plain shapes

/** @param {Rectangle} box @param {Attributes} attributes */
export function rectangle({ left, top, width, height }, attributes) {
  const size = { width: rounded(Math.max(width, 0)), height: rounded(Math.max(height, 0)) };
  return el("rect", { x: rounded(left), y: rounded(top), ...size, ...attributes });
}

/** @param {Content} text @param {Point} middle of its line @param {Lettering} look */
export function label(text, { x, y }, { fill, size = SMALL, bold, anchor = "middle" }) {
  const place = { x: rounded(x), y: rounded(y + TO_BASELINE * size), "text-anchor": anchor };
  const font = { "font-size": rounded(size), "font-weight": bold ? "bold" : undefined };
  return el("text", { ...place, ...font, fill }, text);
}

/** @param {string[]} lines @param {Point} middle @param {Lettering} look */
function paragraph(lines, { x, y }, look) {
  const leading = 1.15 * (look.size ?? SMALL);
  const top = y - ((lines.length - 1) * leading) / 2;
  return lines.map((line, index) => label(line, { x, y: top + index * leading }, look));
}

/**
 * Our own symbols, such as H_3^(2), written as for `math` in ui/markup.py.
 * @param {string} source @param {Point} middle @param {Lettering} look
 */
export function formula(source, middle, look) {
  const size = look.size ?? SMALL;
  // Splitting gives what stands before a symbol, its letter, its subscript and its superscript.
  const drops = [0, 0, 0.22 * size, -0.36 * size];
  let level = 0;
  const spans = source.split(SYMBOL).map((part, index) => {
    if (!part) return null;
    const drop = drops[index % 4];
    const font = {
      "font-style": index % 4 === 1 ? "italic" : undefined,
      "font-size": drop ? rounded(SCRIPT * size) : undefined,
    };
    const dy = rounded(drop - level);
    level = drop;
    return el("tspan", { dy, ...font }, part);
  });
  const text = label(spans, middle, look);
  text[1]["font-family"] = MATH_FONT;
  return text;
}

/** @param {string} source @param {number} size */
function formulaWidth(source, size) {
  const parts = source.split(SYMBOL).map((part = "", index) => {
    return textWidth([part], index % 4 < 2 ? size : SCRIPT * size);
  });
  return parts.reduce((sum, width) => sum + width);
}

/**
 * A formula on an outlined plate, as the weights stand on their arrow.
 * @param {string} source @param {Point} middle
 * @param {{ ink: string, fill: string, stroke: string }} paints
 */
export function formulaPlate(source, { x, y }, { ink, fill, stroke }) {
  const size = 13;
  return el("g", { class: "weights" }, [
    plate({ x, y }, formulaWidth(source, size) + 10, 21, { fill, stroke }),
    formula(source, { x, y: y - 1 }, { fill: ink, size }),
  ]);
}

/** @param {Point} middle @param {number} width @param {number} height @param {Attributes} paints */
function plate({ x, y }, width, height, paints) {
  const box = { left: x - width / 2, top: y - height / 2, width, height };
  return rectangle(box, { rx: 6, ...paints });
}

/** @param {Colours} colours @param {string} role @param {number} share of it, on the paper */
export function washed(colours, role, share) {
  return hex(mix(channels(colours.paper), channels(colours[role]), share * FULL_SHADE));
}

/** @param {number} length */
export function rounded(length) {
  return Math.round(length * 100) / 100;
}
