// The shapes of a chain's arrows, and the routes that they take from node to node.
import { el } from "../dom.js";
import { clamp, middleOf, SMALL, textWidth } from "./layout.js";
import { FAINT, formulaPlate, label, rounded, washed } from "./nodes.js";

/** @import { Grid } from "./layout.js" */
/**
 * @typedef {object} Route
 * @property {string} path all but its last point
 * @property {Point} tip
 * @property {number} angle the way that the tip points
 * @property {Point} middle where a formula or a text stands
 */
/** @typedef {(from: Rectangle, to: Rectangle, arrow: ChainArrow, grid: Grid) => Route} Router */

const [RIGHT, DOWN, LEFT, UP] = [0, 0.5, 1, -0.5].map((turns) => turns * Math.PI);
const BEND = 12;

/** @param {ChainArrow} arrow @param {Grid} grid @param {Colours} colours */
export function arrowShape(arrow, grid, colours) {
  const { role = "muted", width = 1.5, route = "straight", formula, text } = arrow;
  const { path, tip, angle, middle } = routeOf(arrow, grid);
  const colour = colours[role];
  const head = arrow.headless || route === "bracket" ? 0 : 6 + width / 2;
  const end = moved(tip, angle, -Math.max(head - 1, 0));
  const base = moved(tip, angle, -head);
  const corners = [tip, ...[DOWN, UP].map((side) => moved(base, angle + side, 3 + width / 2))];
  const line = {
    d: `${path}${spelled(end)}`,
    fill: "none",
    stroke: colour,
    "stroke-width": rounded(width),
    "stroke-linejoin": "round",
    "stroke-dasharray": arrow.dashed ? "4 3" : undefined,
  };
  const look = { class: arrow.classes ?? "wire", opacity: arrow.faint ? FAINT : undefined };
  return el("g", look, [
    width > 0 && el("path", line),
    width > 0 && head > 0 && el("path", { d: `M${corners.map(spelled).join("L")}z`, fill: colour }),
    formula && weights(formula, middle, role, colours),
    text && remark(arrow, middle, angle, grid, colour),
  ]);
}

/** @param {string} formula @param {Point} middle @param {string} role @param {Colours} colours */
export function weights(formula, middle, role, colours) {
  const [fill, stroke] = [0.07, 0.45].map((share) => washed(colours, role, share));
  return formulaPlate(formula, middle, { ink: colours[role], fill, stroke });
}

/** @param {ChainArrow} arrow @param {Grid} grid */
export function routeOf(arrow, grid) {
  const router = ROUTERS[arrow.route ?? "straight"];
  return router(grid.boxAt(arrow.start), grid.boxAt(arrow.end), arrow, grid);
}

/**
 * A text stands under a level arrow, and to the left of an upright one. A bracket's stays in sight.
 * @param {ChainArrow} arrow @param {Point} middle @param {number} angle @param {Grid} grid
 * @param {string} fill
 */
function remark({ text = "", route = "straight", width = 1.5, bold }, { x, y }, angle, grid, fill) {
  const look = { fill, bold, size: route === "bracket" ? 14.5 : SMALL };
  if (route === "bracket") {
    const half = textWidth([text], look.size) * 0.55;
    const [left, right] = [grid.scrolled + grid.gutter, grid.scrolled + grid.width];
    const isNear = x > left - grid.width / 2 && x < right + grid.width / 2;
    return label(text, { x: isNear ? clamp(x, left + half, right - half) : x, y }, look);
  }
  if (route === "straight" && Math.abs(Math.sin(angle)) > 0.5) {
    return label(text, { x: x - 6 - width / 2, y }, { ...look, anchor: "end" });
  }
  return label(text, { x, y: width > 0 ? y + 11 + width / 2 : y }, look);
}

/** @type {Record<string, Router>} */
const ROUTERS = {
  straight(from, to, { shift = 0 }) {
    const [start, tip] = facingSides(from, to, shift);
    const angle = Math.atan2(tip.y - start.y, tip.x - start.x);
    const middle = moved(between(start, tip), angle, -3); // of the line, without its head
    return { path: `M${spelled(start)}L`, tip, angle, middle };
  },

  curve(from, to) {
    const [start, end] = facingSides(from, to, 0);
    const tip = { x: middleOf(to).x, y: end.y };
    const path = `M${spelled(start)}C${start.x} ${tip.y} ${tip.x} ${start.y} `;
    return { path, tip, angle: tip.y > start.y ? DOWN : UP, middle: between(start, tip) };
  },

  // The longest arc that the chain could have reaches its top.
  arc(from, to, _, grid) {
    const [start, tip] = [from, to].map((box) => ({ x: middleOf(box).x, y: box.top }));
    const share = Math.abs(tip.x - start.x) / (grid.pitch * (grid.spec.steps - 1));
    const rise = share * (start.y - 4);
    const { x, y } = between(start, tip);
    const angle = Math.atan2(2 * rise, tip.x - x);
    const path = `M${spelled(start)}Q${x} ${y - 2 * rise} `;
    return { path, tip, angle, middle: { x, y: y - rise } };
  },

  // Out on the right and in on the left. To an earlier step, it runs back between the two rows.
  around(from, to, { shift = 0 }) {
    const start = { x: from.left + from.width, y: middleOf(from).y };
    const tip = { x: to.left, y: middleOf(to).y + shift };
    const middle = between(start, tip);
    const [out, back] = tip.x > start.x ? [middle.x, middle.x] : [start.x + 14, tip.x - 20];
    const turns = [{ x: out, y: start.y }];
    if (out !== back) turns.push({ x: out, y: middle.y }, { x: back, y: middle.y });
    turns.push({ x: back, y: tip.y });
    return { path: withBends([start, ...turns, tip]), tip, angle: RIGHT, middle };
  },

  // From a node back into itself: on its left, or with a `shift` above 0 on its right.
  loop(box, _, { shift = 0 }) {
    const side = shift > 0 ? 1 : -1;
    const { x: centre, y } = middleOf(box);
    const x = centre + (side * box.width) / 2;
    const [far, half] = [x + side * 48, Math.min(box.height / 2 - 4, 30)];
    const points = [
      { x, y: y - half },
      { x: far, y: y - half },
      { x: far, y: y + half },
      { x, y: y + half },
    ];
    const angle = side > 0 ? LEFT : RIGHT;
    return { path: withBends(points), tip: points[3], angle, middle: { x: far, y } };
  },

  // In a row of its own. It opens downward, or with a `shift` above 0 upward.
  bracket(from, to, { start: [row], shift = 0 }, grid) {
    const { top, height } = grid.rowOf(row);
    const [ends, inward] = shift > 0 ? [top, 1] : [top + height, -1];
    const y = ends + 8 * inward;
    const [left, right] = [from.left, to.left];
    const points = [
      { x: left, y: ends },
      { x: left, y },
      { x: right, y },
      { x: right, y: ends },
    ];
    const middle = { x: (left + right) / 2, y: y + 12 * inward };
    return { path: withBends(points), tip: points[3], angle: DOWN, middle };
  },
};

/** @param {Rectangle} from @param {Rectangle} to @param {number} shift down, or to the right */
function facingSides(from, to, shift) {
  const [a, b] = [middleOf(from), middleOf(to)];
  if (Math.abs(a.y - b.y) < 1) {
    const way = Math.sign(b.x - a.x);
    return [
      { x: a.x + (way * from.width) / 2, y: a.y + shift },
      { x: b.x - (way * to.width) / 2, y: b.y + shift },
    ];
  }
  const way = Math.sign(b.y - a.y);
  const aside = clamp((a.x - b.x) / 10, -to.width / 2, to.width / 2); // so that tips don't meet
  return [
    { x: a.x + shift, y: a.y + (way * from.height) / 2 },
    { x: b.x + shift + aside, y: b.y - (way * to.height) / 2 },
  ];
}

/** @param {Point[]} points @returns {string} a path with round corners, less its last point */
function withBends(points) {
  const bends = points.slice(1, -1).map((corner, index) => {
    const [entry, exit] = [points[index], points[index + 2]].map(({ x, y }) => {
      const reach = Math.min(BEND, Math.hypot(x - corner.x, y - corner.y) / 2);
      return moved(corner, Math.atan2(y - corner.y, x - corner.x), reach);
    });
    return `L${spelled(entry)}Q${spelled(corner)} ${spelled(exit)}`;
  });
  return `M${spelled(points[0])}${bends.join("")}L`;
}

/** @param {Point} point @param {number} angle @param {number} distance */
function moved({ x, y }, angle, distance) {
  return { x: x + distance * Math.cos(angle), y: y + distance * Math.sin(angle) };
}

/** @param {Point} one @param {Point} other */
function between(one, other) {
  return { x: (one.x + other.x) / 2, y: (one.y + other.y) / 2 };
}

/** @param {Point} point */
function spelled({ x, y }) {
  return `${rounded(x)} ${rounded(y)}`;
}
