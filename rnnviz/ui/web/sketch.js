// A heatmap of states, or curves, sketched over the chart while a slider is dragged. Plotly takes
// longer than all the rest of a redraw, so it draws again only when the slider is let go.

import { channels, FULL_SHADE, mix } from "./diagram/symbols.js";
import { styleAt, unpack } from "./dom.js";
import { drawnCurves, pointInArea } from "./insides.js";

const LABEL_ROOM = 24; // left of the cells, for the units' numbers
const TICK_LENGTH = 5;
const LABEL_HEIGHT = 15; // the least room that a unit's number needs

/**
 * All of a figure that a sketch leaves to Plotly: two figures with equal frames differ only in
 * their cells and units, or in their curves' points. It is empty for a figure that can't be sketched.
 * @param {{ data: PlotlyObject[], layout: PlotlyObject }} figure
 */
export function frameOf({ data, layout }) {
  if (data.every(isPlainCurve) && layout.xaxis.range && layout.yaxis?.range && !layout.meta) {
    return JSON.stringify([data.map((curve) => ({ ...curve, x: null, y: null })), layout]);
  }
  if (data.length !== 1 || data[0].type !== "heatmap" || !layout.meta?.unit) return "";
  const { x, zmin, zmax, colorbar } = data[0];
  return JSON.stringify([x, zmin, zmax, colorbar, layout]);
}

/** Straight lines through points that all look alike. @param {PlotlyObject} series */
function isPlainCurve({ type = "scatter", x, y, text, fill, line, marker = {} }) {
  const looksAlike = Object.values(marker).every((look) => typeof look !== "object");
  return type === "scatter" && x && y && !text && !fill && !line?.shape && looksAlike;
}

/**
 * Puts a copy of each drawn curve in its place, through the new points.
 * @param {PlotlyChart} chart
 * @param {PlotlyObject[]} data
 * @returns {boolean} false if that can't be done, as when a curve has a gap
 */
export function sketchCurves(chart, data) {
  eraseCurves(chart);
  const curves = drawnCurves(chart);
  if (curves.length !== data.length) return false;
  return curves.every(({ index, group, line, dot }) => {
    const { x, y, mode = "lines" } = data[index];
    const [xs, ys] = [x, y].map((values) => [...(values.bdata ? unpack(values).values : values)]);
    const points = xs.map((value, place) => pointInArea(chart, value, ys[place]));
    const lacksModel = (mode.includes("lines") && !line) || (mode.includes("markers") && !dot);
    if (lacksModel || !points.flat().every(Number.isFinite)) return false;
    const copy = /** @type {SVGElement} */ (group.cloneNode());
    copy.setAttribute("class", "sketched");
    if (line) copy.append(copyWith(line, "d", `M${points.join("L")}`));
    if (dot) copy.append(...points.map((at) => copyWith(dot, "transform", `translate(${at})`)));
    group.after(copy);
    group.setAttribute("display", "none");
    return true;
  });
}

/** Plotly's own curves show again. @param {PlotlyChart} chart */
export function eraseCurves(chart) {
  for (const copy of chart.querySelectorAll(".sketched")) {
    copy.previousElementSibling?.removeAttribute("display");
    copy.remove();
  }
}

/** @param {Element} shape @param {string} attribute @param {string} value */
function copyWith(shape, attribute, value) {
  const copy = /** @type {Element} */ (shape.cloneNode());
  copy.setAttribute(attribute, value);
  return copy;
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Rectangle} area where the chart has its cells
 * @param {PlotlyObject} heatmap
 * @param {PlotlyObject} layout
 */
export function sketch(canvas, area, heatmap, layout) {
  const covered = { ...area, left: area.left - LABEL_ROOM, width: area.width + LABEL_ROOM };
  canvas.style.cssText = styleAt(covered);
  canvas.width = Math.round(covered.width * devicePixelRatio);
  canvas.height = Math.round(covered.height * devicePixelRatio);
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.fillStyle = layout.paper_bgcolor;
  pen.fillRect(0, 0, covered.width, covered.height);
  pen.translate(LABEL_ROOM, 0);
  pen.textBaseline = "middle";
  paintCells(pen, area, heatmap, layout.font);
  paintUnits(pen, area, heatmap.y, layout.font);
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Rectangle} area
 * @param {PlotlyObject} heatmap
 * @param {PlotlyObject} font
 */
function paintCells(pen, area, heatmap, font) {
  const { values, shape } = unpack(heatmap.z);
  const [rows, columns] = shape;
  const width = area.width / columns;
  const height = area.height / rows;
  const gap = heatmap.xgap;
  pen.font = `${heatmap.textfont?.size ?? font.size}px ${font.family}`;
  pen.textAlign = "center";
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++) {
      const value = values[row * columns + column];
      const place = (value - heatmap.zmin) / (heatmap.zmax - heatmap.zmin);
      pen.fillStyle = colourAt(heatmap.colorscale, place);
      pen.fillRect(column * width + gap / 2, row * height + gap / 2, width - gap, height - gap);
      if (!heatmap.texttemplate) continue;
      pen.fillStyle = font.color;
      pen.fillText(heatmap.text[row][column], (column + 0.5) * width, (row + 0.5) * height);
    }
  }
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Rectangle} area
 * @param {string[]} labels
 * @param {PlotlyObject} font
 */
function paintUnits(pen, area, labels, font) {
  const height = area.height / labels.length;
  const stride = Math.ceil(LABEL_HEIGHT / height);
  pen.font = `${font.size}px ${font.family}`;
  pen.textAlign = "right";
  pen.fillStyle = font.color;
  for (let row = 0; row < labels.length; row += stride) {
    const middle = (row + 0.5) * height;
    pen.fillRect(-TICK_LENGTH, middle - 0.5, TICK_LENGTH, 1);
    pen.fillText(labels[row], -TICK_LENGTH - 1, middle);
  }
}

/**
 * Between the two nearest stops of a colour scale, as Plotly mixes them.
 * @param {[number, string][]} stops each a place from 0 to 1, and a colour as #rrggbb
 * @param {number} place
 */
function colourAt(stops, place) {
  let upper = 1;
  while (upper < stops.length - 1 && stops[upper][0] < place) upper += 1;
  const [start, from] = stops[upper - 1];
  const [end, to] = stops[upper];
  const share = (place - start) / (end - start);
  return `rgb(${mix(channels(from), channels(to), share * FULL_SHADE)})`;
}
