// The network as boxes and arrows. Across is time and up is depth; folded, one column stands for every step.
import { el } from "./dom.js";

const DIRECTIONS = ["forward", "backward"];

export function geometry(net, width, folded) {
  const crowded = net.layers * net.directions > 3;
  const [cell, rise] = crowded ? [40, 24] : net.layers * net.directions > 1 ? [46, 30] : [56, 38];
  const [gutter, stub] = [width < 420 ? 40 : 58, net.recurrent ? 26 : 4];
  const edges = gutter + stub * net.directions;
  const longest = Math.max(...net.tokens.map((token) => token.length), ...(net.tags ?? []).map((tag) => tag.length));
  const least = Math.max(net.hidden > 16 ? 108 : crowded ? 80 : 64, Math.min(longest * 8.5 + 14, 130));
  const pitch = Math.floor(Math.max(least, Math.min((width - edges) / net.steps, 150)));
  let y = 6;
  const take = (height, gap) => (y += height + gap) - height - gap;
  const tags = net.tags ? take(24, rise - 6) : undefined;
  const joined = net.directions > 1 ? take(cell, rise) : undefined;
  const band = net.directions * (cell + 4) - 4;
  const layers = Array.from({ length: net.layers }, () => take(band, rise)).reverse();
  const [input, token] = [take(cell - 6, 2), take(30, 2)];
  const full = edges + pitch * net.steps;
  const x = (step) => gutter + stub + step * pitch;
  const scrollFor = (step, left) => {
    const inSight = x(step) - stub >= left + gutter && x(step + 1) <= left + width;
    return Math.max(0, Math.min(inSight ? left : x(step) - width / 2, full - width));
  };
  const rows = { tags, joined, layers, input, token };
  return { folded, cell, band, gutter, stub, pitch, width, full, height: y, rows, x, scrollFor };
}

const letter = (name, sub, sup, arrow) =>
  el("span", { class: "math" }, arrow && el("span", { class: "arrow" }, arrow), el("i", {}, name), el("sub", {}, String(sub)), sup && el("sup", {}, sup));

export const symbol = (net, { layer, direction, step }) =>
  letter("H", step + 1, net.layers > 1 && `(${layer + 1})`, net.directions > 1 && "→←"[direction]);

// One band of colour for each unit.
function strip(shades, colours, above = "positive") {
  const rgb = (role) => [1, 3, 5].map((i) => parseInt(colours[role].slice(i, i + 2), 16));
  const [zero, high, low] = ["zero", above, "negative"].map(rgb);
  const bands = Array.from(shades, (shade, i) => {
    const mix = zero.map((z, k) => Math.round(z + (((shade > 0 ? high : low)[k] - z) * Math.abs(shade)) / 127));
    return `rgb(${mix}) 0 ${((i + 1) * 100) / shades.length}%`;
  });
  const lines = shades.length <= 16 ? `--units:${shades.length};` : "";
  return el("span", { class: "strip", style: `${lines}background:linear-gradient(90deg,${bands})` });
}

export function picture(net, layout, { at, done, left, colours }) {
  const { folded, cell, band, gutter, stub, pitch, width, rows, x } = layout;
  const [boxes, arrows] = [[], []];
  const place = (l, t, w, h) => `left:${l}px;top:${t}px;width:${w}px;height:${h}px`;
  const arrow = (role, d, [tipX, tipY, turn], state) =>
    arrows.push(el("g", { class: `${role} ${state}` },
      el("path", { d }),
      el("path", { class: "tip", d: "M0 0l-7 -4v8z", transform: `translate(${tipX} ${tipY}) rotate(${turn})` }),
    ));
  const up = (role, fromX, fromY, toX, toY, state) => {
    const turn = Math.atan2(toY - fromY, toX - fromX);
    const d = `M${fromX} ${fromY}L${toX - 5 * Math.cos(turn)} ${toY - 5 * Math.sin(turn)}`;
    arrow(role, d, [toX, toY, (turn * 180) / Math.PI], state);
  };
  const label = (role, content, l, t, w) =>
    boxes.push(el("span", { class: `edge ${role}`, style: place(l, t, w, 18) }, content));
  const shades = ({ layer, direction, step }) => {
    const start = ((layer * net.directions + direction) * net.steps + step) * net.hidden;
    return net.shades.values.subarray(start, start + net.hidden);
  };
  const stateOf = (here) => {
    const chosen = here.layer === at.layer && here.step === at.step && here.direction === at.direction;
    return chosen ? "chosen" : done(here) ? "" : "later";
  };

  function memory(here, l, top, w, gap) {
    const [role, y, back] = [DIRECTIONS[here.direction], top + cell / 2, here.direction === 1];
    const carried = net.cell === "rnn" ? letter("W", "hh") : el("i", { class: "math" }, net.cell === "gru" ? "H" : "H, C");
    const [edge, out] = back ? [l + w, 1] : [l, -1];
    if (folded) {
      const loop = `M${edge} ${y - 10}c${out * 46} -14 ${out * 46} 34 ${out * 5} 20`;
      arrow(role, loop, [edge, y + 9, back ? 195 : -15], stateOf(here));
      return label(role, carried, back ? edge + 34 : edge - 70, y - 10, 36);
    }
    const first = here.step === (back ? net.steps - 1 : 0);
    const from = edge + out * (first ? gap / 2 + stub - 14 : gap);
    up(role, from, y, edge, y, stateOf(here));
    if (first) label(role, "0", back ? from : from - 14, y - 9, 14);
    else if (gap >= 34) label(role, carried, Math.min(from, edge), y - 22, gap);
  }

  function column(step, l, w, gap) {
    const middle = l + w / 2;
    const features = net.inputs.shape[1];
    const input = net.inputs.values.subarray(step * features, (step + 1) * features);
    const box = (name, top, height, ...content) =>
      boxes.push(el("div", { class: name, style: place(l, top, w, height) }, content));
    box("cell given", rows.input, cell - 6, letter("X", step + 1), strip(input, colours, "input"));
    rows.layers.forEach((top, layer) => {
      const cells = DIRECTIONS.slice(0, net.directions).map((_, direction) => ({ layer, direction, step }));
      const state = cells.some((here) => stateOf(here) === "chosen") ? "chosen" : stateOf(cells[0]);
      const below = layer ? rows.layers[layer - 1] : rows.input;
      up("input", middle, below - (layer && net.directions > 1 ? 4 : 0), middle, top + band + (net.directions > 1 ? 4 : 0), state);
      for (let shift = -net.window; !layer && !folded && shift <= net.window; shift++) {
        const exists = shift && step + shift >= 0 && step + shift < net.steps;
        if (exists) up("input", middle + shift * pitch, below, middle + shift * 12, top + band, state);
      }
      if (net.cell === "rnn" && !net.window && (pitch > 90 || folded)) label("input", letter("W", "xh"), middle + 3, (below + top + band) / 2 - 9, 32);
      if (net.directions > 1) boxes.push(el("div", { class: "pair", style: place(l - 5, top - 4, w + 10, band + 8) }));
      for (const here of cells) {
        const y = top + (net.directions - 1 - here.direction) * (cell + 4);
        const last = !net.recurrent || step === (here.direction ? 0 : net.steps - 1);
        const marks = [layer === net.layers - 1 && "output", last && "final"].filter((m) => m && net.results);
        if (net.recurrent) memory(here, l, y, w, gap);
        boxes.push(el("button", {
          type: "button",
          tabindex: -1,
          class: `cell ${DIRECTIONS[here.direction]} ${stateOf(here)} ${marks.join(" ")}`,
          style: place(l, y, w, cell),
          "data-cell": `${layer},${here.direction},${step}`,
        }, symbol(net, here), strip(shades(here), colours)));
      }
    });
    const tops = DIRECTIONS.slice(0, net.directions).map((_, direction) => ({ layer: net.layers - 1, direction, step }));
    const state = tops.every(done) ? "" : "later";
    if (net.directions > 1) {
      up("out", middle, rows.layers.at(-1) - 4, middle, rows.joined + cell, state);
      const name = el("span", { class: "math" }, w < 60 ? "[→;←]" : "[→H;←H]");
      box(`cell joined ${state} ${net.results ? "output" : ""}`, rows.joined, cell, name, el("span", { class: "halves" }, tops.map((here) => strip(shades(here), colours))));
    }
    if (net.tags) {
      up("out", middle, rows.joined ?? rows.layers.at(-1), middle, rows.tags + 24, state);
      const style = place(l - gap / 2, rows.tags, w + gap, 24);
      boxes.push(el("div", { class: `tagged ${state}`, style }, net.tags[step]));
    }
  }

  const first = Math.max(0, Math.floor((left - x(0)) / pitch) - 1);
  const end = Math.min(net.steps, first + Math.ceil(width / pitch) + 3);
  const gap = Math.max(18, Math.min(40, Math.round(pitch * 0.32)));
  for (let step = first; step < end; step++) {
    if (!folded) column(step, x(step) + gap / 2, pitch - gap, gap);
    boxes.push(el("button", {
      type: "button",
      tabindex: -1,
      class: `word ${step === at.step ? "chosen" : ""}`,
      style: place(x(step), rows.token, pitch, 30),
      title: net.tokens[step],
      "data-cell": `${at.layer},${at.direction},${step}`,
    }, el("bdi", {}, net.tokens[step])));
  }
  if (folded) column(at.step, left + (gutter + Math.min(width, layout.full + 160)) / 2 - 60, 120, 40);

  const name = (text, top, height) => el("span", { style: `top:${top}px;height:${height}px` }, text);
  const full = Math.max(layout.full, width);
  return el("div", { class: "picture", style: `width:${full}px;height:${layout.height}px` },
    el("svg", { width: full, height: layout.height, "aria-hidden": true }, arrows),
    boxes,
    el("div", { class: "gutter", style: `width:${gutter}px` },
      net.tags && name(net.words.tag, rows.tags, 24),
      net.directions > 1 && name(net.words.joined, rows.joined, cell),
      rows.layers.map((top, layer) => name(net.words.layer.replace("{n}", layer + 1), top, band)),
      name(net.words.input, rows.input, cell - 6),
      name(net.words.token, rows.token, 30),
    ),
  );
}
