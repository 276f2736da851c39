// <rv-plot>: a Plotly figure that is redrawn in place, so that it never blinks.
// The selected step is an outline laid over the chart, and moving it redraws nothing.

import { widest } from "./diagram/layout.js";
import { defineFigure, download, inflate, load, styleAt } from "./dom.js";
import { clickedIndex, dotPosition, drawnMeta, pixelOf, plotArea } from "./insides.js";
import { eraseCurves, frameOf, sketch, sketchCurves } from "./sketch.js";

/** @import { Board } from "./board.js" */

const CONFIG = { displayModeBar: false, showTips: false, doubleClick: false };
const DOT_RADIUS = 5;

// A heatmap's measures, in pixels.
const MARGINS = 110;
const NUMBER_WIDTH = 40;
const UPRIGHT_LABEL_WIDTH = 34;
const TURNED_LABEL_WIDTH = 20;
const SLANTED_LABEL_WIDTH = 26;
const LABEL_GAP = 8; // the least between two upright labels
const ROW_LABEL_WIDTH = 20; // which MARGINS allows for
const BADGE_HEIGHT = 22; // of the selected step's name, with a gap

const SHORT_LABEL = /^.{1,3}(<sub>|$)/u;
// Only a whole JSON string can be a colour. A token's label never is: it ends in its step.
const COLOUR = /(?<!\\)"(#[0-9a-f]{6})"/g;

/** @type {Promise<unknown> | undefined} */
let plotlyLoaded;

export class Plot extends HTMLElement {
  /** @type {Attributes} */
  given = {};
  /** @type {Board | undefined} */
  board;
  /** @type {object | undefined} the figure that Plotly has drawn */
  drawn;
  /** @type {object | undefined} the one on the screen, which during a drag may be a sketch */
  shown;
  /** @type {PlotlyChart} */
  chart = document.createElement("div");
  canvas = document.createElement("canvas");
  mark = document.createElement("div");
  width = 0;
  drawings = 0; // how many were begun
  version = ""; // all that the last drawing depended on
  frame = ""; // the part of that which a sketch keeps
  crowded = false; // whether the axis of steps may have dropped labels
  resizing = new ResizeObserver(([entry]) => this.onResize(entry.contentRect.width));

  connectedCallback() {
    if (!this.hasChildNodes()) {
      this.mark.className = "mark";
      this.canvas.hidden = true;
      this.append(this.chart, this.canvas, this.mark);
    }
    this.resizing.observe(this);
  }

  disconnectedCallback() {
    this.resizing.disconnect();
    // An element that is only being moved is back by then.
    queueMicrotask(() => {
      if (!this.isConnected) window.Plotly?.purge(this.chart);
    });
  }

  /** @param {number} width */
  onResize(width) {
    this.width = Math.floor(width);
    if (this.board) this.draw(this.board);
  }

  /** @param {Board} board */
  async draw(board) {
    this.board = board;
    if (!window.Plotly) plotlyLoaded ??= load("script", { src: board.plotlyUrl });
    // Even with nothing to wait for, this lets the rest of the page change first. Plotly measures
    // its text, and the browser then lays the page out once.
    try {
      await plotlyLoaded;
    } catch {
      plotlyLoaded = undefined; // the next drawing asks for it again
      this.dispatchEvent(new Event("plotly-missing", { bubbles: true }));
      return;
    }
    if (!this.width || !this.isConnected) return;
    this.drawings += 1;
    const drawing = this.drawings;
    const { spec } = this.given;
    const json = JSON.stringify(spec);
    const version = `${this.width} ${this.clientHeight} ${board.dark} ${json}`;
    if (version === this.version) {
      this.showDrawn(spec);
      return;
    }

    const themed = json.replace(COLOUR, (_, colour) => `"${board.fromLight[colour] ?? colour}"`);
    const { data, layout } = JSON.parse(themed);
    await Promise.all(data.map(inflateSeries));
    if (drawing !== this.drawings || !this.isConnected) return; // a later one has overtaken it
    layout.width = this.width;
    layout.height = this.clientHeight; // which a phone may lower, and Present raise
    layout.font.family = getComputedStyle(this).fontFamily;
    this.crowded = false;
    // A figure that sets its labels' angle has fitted them itself.
    if (layout.xaxis.tickangle === undefined) {
      if (data[0]?.z && data[0].x) this.fitHeatmap(data, layout);
      if (layout.xaxis.ticktext) this.fitTicks(layout);
    }

    const frame = frameOf({ data, layout });
    if (board.sliderIsHeld && frame && frame === this.frame && this.sketch(data, layout)) {
      this.shown = spec;
      return;
    }
    eraseCurves(this.chart);
    const isFirstDrawing = !this.version;
    this.version = version;
    this.frame = frame;
    await Plotly.react(this.chart, data, layout, CONFIG);
    if (isFirstDrawing) this.chart.on("plotly_click", this.onClick.bind(this));
    this.showDrawn(spec);
  }

  /** @param {PlotlyObject[]} data @param {PlotlyObject} layout @returns whether it could */
  sketch(data, layout) {
    if (data[0].type !== "heatmap") return sketchCurves(this.chart, data);
    sketch(this.canvas, plotArea(this.chart), data[0], layout);
    this.canvas.hidden = false;
    return true;
  }

  /** @param {object | undefined} spec the figure that Plotly has drawn */
  showDrawn(spec) {
    eraseCurves(this.chart);
    this.canvas.hidden = true;
    this.drawn = spec;
    this.shown = spec;
    this.showSelection();
  }

  /**
   * Sets what depends on the width: the numbers in the cells, and how the labels stand.
   * @param {PlotlyObject[]} data
   * @param {PlotlyObject} layout
   */
  fitHeatmap(data, layout) {
    const { margin, xaxis, yaxis, font } = layout;
    /** @type {string[]} */
    const labels = data[0].x;
    const longRowLabels = Math.max(0, widestLabel(data[0].y, yaxis, font) - ROW_LABEL_WIDTH);
    const cellWidth = Math.max(1, this.width - MARGINS - longRowLabels) / labels.length;
    // Plotly turns labels only once they overlap, and so lets them touch.
    const labelWidth = widestLabel(labels, xaxis, font);
    // Short labels are thinned before they are turned, where the outline names the selected one.
    const allShort = layout.meta?.step && labels.every((label) => SHORT_LABEL.test(label));
    let room; // that one label takes along the axis
    let overhang = 0; // of a slanted first label, which narrows the cells
    if (allShort || labelWidth + LABEL_GAP <= cellWidth) {
      xaxis.tickangle = 0;
      room = Math.max(UPRIGHT_LABEL_WIDTH, labelWidth + LABEL_GAP / 2);
    } else if (xaxis.side === "top") {
      xaxis.tickangle = -90;
      room = TURNED_LABEL_WIDTH;
      margin.t += labelWidth - 16;
    } else {
      xaxis.tickangle = -45;
      room = SLANTED_LABEL_WIDTH;
      overhang = widestLabel(labels.slice(0, 1), xaxis, font) / 2;
    }
    if (cellWidth - overhang / labels.length < NUMBER_WIDTH) {
      for (const trace of data) delete trace.texttemplate;
    }
    xaxis.dtick = Math.ceil(room / cellWidth);
    this.crowded = xaxis.dtick > 1 && layout.meta?.step === "x";
    if (this.crowded) margin[xaxis.side === "top" ? "b" : "t"] = BADGE_HEIGHT;
    // Margins that Plotly must find cost a second drawing, too slow for the gates' many heatmaps.
    if (xaxis.side === "top") margin.autoexpand = false;
  }

  /**
   * The same for the tokens under a line chart.
   * @param {PlotlyObject} layout
   */
  fitTicks({ xaxis, font }) {
    /** @type {{ tickvals: number[], ticktext: string[] }} */
    const { tickvals, ticktext } = xaxis;
    const spacing = Math.max(1, this.width - MARGINS) / ticktext.length;
    const upright = widestLabel(ticktext, xaxis, font) + LABEL_GAP <= spacing;
    const stride = upright ? 1 : Math.ceil(SLANTED_LABEL_WIDTH / spacing);
    xaxis.tickangle = upright ? 0 : -45;
    xaxis.ticklabeloverflow = "allow"; // the margin grows, where Plotly would drop the first label
    xaxis.tickvals = tickvals.filter((_, index) => index % stride === 0);
    xaxis.ticktext = ticktext.filter((_, index) => index % stride === 0);
  }

  /**
   * Selects the step that was clicked, and the unit too if the chart has units.
   * @param {{ points: PlotlyObject[] }} event
   */
  onClick({ points: [point] }) {
    const { step: along, unit: hasUnits } = drawnMeta(this.chart);
    if (!along) return;
    const index = clickedIndex(point);
    /** @type {Patch} */
    const change = {};
    if (Array.isArray(index)) {
      const [row, column] = index;
      change.step = (along === "y" ? row : column) + 1;
      if (hasUnits) change.unit = row + 1;
    } else {
      change.step = (along === "point" ? index : point.x) + 1;
      if (hasUnits) change.unit = point.customdata;
    }
    this.board?.set(change);
  }

  showSelection() {
    const { chart, mark, board } = this;
    const along = drawnMeta(chart).step;
    mark.hidden = !along;
    if (!along || !board) return;
    const step = Number(board.state.step) - 1;
    const isPastTheEnd = chart.data[0].type === "heatmap" && step >= chart.data[0].x.length;
    if (along === "x" && isPastTheEnd) mark.hidden = true;
    const tokens = /** @type {string[] | undefined} */ (board.state.tokens);
    mark.dataset.step = String(step + 1);
    // Where the axis may have dropped the selected token's label, the outline carries it.
    const first = Number(board.state.first ?? 1); // of a stretch
    if (this.crowded) mark.dataset.badge = stepLabel(tokens?.[step], first + step);
    else delete mark.dataset.badge;
    mark.classList.toggle("below", chart.layout.xaxis?.side === "top");
    const radius = along === "point" ? 8 : 3;
    mark.style.cssText = `${styleAt(outline(chart, along, step))};border-radius:${radius}px`;
    // The name begins at the first column and ends at the last, so it stays over the chart.
    if (this.crowded) {
      const steps = chart.data[0].x.length;
      mark.style.setProperty("--along", `${(100 * step) / steps}%`);
    }
  }

  /**
   * Downloads the chart as `name`.png, with its title above it.
   * @param {string} name
   */
  async save(name) {
    const { data, layout } = this.chart;
    const text = String(this.given["aria-label"]).replaceAll("&", "&amp;").replaceAll("<", "&lt;");
    const title = { text, x: 0.02, y: 1, yanchor: "top", pad: { t: 14 }, font: { size: 15 } };
    const headroom = layout.showlegend ? 68 : 36;
    const margin = { ...layout.margin, t: layout.margin.t + headroom, autoexpand: true };
    const size = { width: Math.max(this.width, 640), height: layout.height + 60, scale: 2 };
    const image = await Plotly.toImage({ data, layout: { ...layout, title, margin } }, size);
    download(`${name}.png`, image);
  }
}

/** @param {PlotlyObject} series which ui/charts/rounding.py may have made small */
async function inflateSeries(series) {
  for (const [key, value] of Object.entries(series)) {
    if (value?.codes) series[key] = await inflate(value);
  }
}

/** @param {string[]} labels @param {PlotlyObject} axis @param {PlotlyObject} font */
function widestLabel(labels, axis, font) {
  const texts = labels.map((label) => label.replace(/<.*?>/g, ""));
  return widest(texts, `${axis.tickfont?.size ?? font.size}px ${font.family}`);
}

/** @param {string | undefined} token @param {number} step as a reader counts */
function stepLabel(token, step) {
  const number = String(step);
  if (token === undefined || token === number) return number;
  return `${token.slice(0, 16)} ${number}`;
}

/**
 * The column, row or dot that stands for a step.
 * @param {PlotlyChart} chart
 * @param {"x" | "y" | "point"} along
 * @param {number} step
 * @returns {Rectangle}
 */
function outline(chart, along, step) {
  if (along === "point") {
    const { x, y } = dotPosition(chart, step);
    const diameter = 2 * DOT_RADIUS;
    return { left: x - DOT_RADIUS, top: y - DOT_RADIUS, width: diameter, height: diameter };
  }
  const before = pixelOf(chart, along, step - 0.5);
  const after = pixelOf(chart, along, step + 0.5);
  const start = Math.min(before, after);
  const length = Math.abs(after - before);
  if (along === "x") return { ...plotArea(chart), left: start, width: length };
  return { ...plotArea(chart), top: start, height: length };
}

defineFigure("rv-plot", Plot);
