// <rv-plot>: a Plotly figure that is redrawn in place, so that it never blinks.
// The selected step is an outline laid over the chart, and moving it redraws nothing.
import { load, save } from "./dom.js";

const CONFIG = { displayModeBar: false, showTips: false, doubleClick: false };
const ruler = document.createElement("canvas").getContext("2d");
let library;

class Plot extends HTMLElement {
  connectedCallback() {
    if (!this.chart) {
      this.chart = this.appendChild(document.createElement("div"));
      this.mark = this.appendChild(Object.assign(document.createElement("div"), { className: "mark" }));
    }
    this.watcher = new ResizeObserver(([{ contentRect }]) => {
      this.width = Math.floor(contentRect.width);
      if (this.board) this.draw(this.board);
    });
    this.watcher.observe(this);
  }

  disconnectedCallback() {
    this.watcher.disconnect();
    queueMicrotask(() => this.isConnected || window.Plotly?.purge(this.chart));
  }

  async draw(board) {
    this.board = board;
    if (!window.Plotly) await (library ??= load("script", { src: board.plotly }));
    if (!this.width || !this.isConnected) return;
    const { spec } = this.given;
    const text = JSON.stringify(spec);
    const version = `${this.width} ${board.dark} ${text}`;
    if (version === this.version) return void (this.drawn = spec);
    const first = !this.version;
    this.version = version;
    // Only a whole string can be a colour. A token's label never is: it ends in its step.
    const themed = text.replace(/(?<!\\)"(#[0-9a-f]{6})"/g, (_, colour) => `"${board.swaps[colour] ?? colour}"`);
    const { data, layout } = JSON.parse(themed);
    layout.width = this.width;
    layout.font.family = getComputedStyle(this).fontFamily;
    this.fit(data, layout);
    await Plotly.react(this.chart, data, layout, CONFIG);
    if (first) this.chart.on("plotly_click", ({ points }) => this.pick(points[0]));
    this.drawn = spec;
    this.select();
  }

  // What depends on the width: numbers in the cells, and how many short labels stand upright.
  fit(data, layout) {
    const names = data[0].z && data[0].x;
    this.crowded = false;
    if (!names) return;
    const pitch = (this.width - 110) / names.length;
    if (pitch < 40) data.forEach((trace) => delete trace.texttemplate);
    const { margin, xaxis, font } = layout;
    ruler.font = `${xaxis.tickfont?.size ?? font.size}px ${font.family}`;
    const widest = Math.max(...names.map((name) => ruler.measureText(name.replace(/<.*?>/g, "")).width));
    const short = names.every((name) => /^.{1,3}(<sub>|$)/u.test(name));
    if (short) Object.assign(xaxis, { tickangle: 0, dtick: Math.ceil(Math.max(34, widest + 4) / pitch) });
    this.crowded = pitch < 34 || xaxis.dtick > 1;
    if (xaxis.side !== "top") return;
    // Margins that Plotly must find cost a second drawing, which the gates' stack of heatmaps cannot afford.
    margin.autoexpand = false;
    if (short || widest < pitch) return void (xaxis.tickangle = 0);
    Object.assign(xaxis, { tickangle: -90, dtick: Math.ceil(20 / pitch) });
    margin.t += widest - 16;
    this.crowded = xaxis.dtick > 1;
  }

  pick(point) {
    const { step, unit } = this.chart.layout.meta ?? {};
    if (!step) return;
    const cell = Array.isArray(point.pointIndex) && point.pointIndex;
    const index = cell ? cell[step === "y" ? 0 : 1] : step === "point" ? point.pointIndex : point.x;
    const change = { step: index + 1 };
    if (unit) change.unit = cell ? cell[0] + 1 : point.customdata;
    this.board.set(change);
  }

  select() {
    const layout = this.chart._fullLayout;
    const along = layout?.meta?.step;
    this.mark.hidden = !along;
    if (!along) return;
    const { xaxis: x, yaxis: y, _size: area } = layout;
    const step = this.board.state.step - 1;
    const at = (axis, value) => axis._offset + axis.l2p(value);
    const span = (axis) => [at(axis, step - 0.5), at(axis, step + 0.5)].sort((a, b) => a - b);
    let [[left, right], [top, bottom]] = [[area.l, area.l + area.w], [area.t, area.t + area.h]];
    if (along === "x") [left, right] = span(x);
    else if (along === "y") [top, bottom] = span(y);
    else {
      const dots = this.chart._fullData[0];
      [left, top] = [at(x, dots.x[step]) - 5, at(y, dots.y[step]) - 5];
      [right, bottom] = [left + 10, top + 10];
    }
    this.mark.dataset.step = step + 1;
    this.mark.dataset.along = along;
    // Where the axis may have dropped the selected token's label, the outline carries it.
    const token = this.board.state.tokens?.[step];
    const label = token === String(step + 1) ? token : `${token?.slice(0, 16)} ${step + 1}`;
    this.mark.dataset.label = this.crowded ? label : "";
    this.mark.classList.toggle("above", x.side === "top");
    this.mark.style.cssText = `left:${left}px;top:${top}px;width:${right - left}px;height:${bottom - top}px;
      border-radius:${along === "point" ? 8 : 3}px`;
  }

  async save(name) {
    const { data, layout } = this.chart;
    const text = this.getAttribute("aria-label").replaceAll("&", "&amp;").replaceAll("<", "&lt;");
    const title = { text, x: 0.02, y: 1, yanchor: "top", pad: { t: 14 }, font: { size: 15 } };
    const margin = { ...layout.margin, t: layout.margin.t + (layout.showlegend ? 68 : 36), autoexpand: true };
    const size = { width: Math.max(this.width, 640), height: layout.height + 60, scale: 2 };
    save(`${name}.png`, await Plotly.toImage({ data, layout: { ...layout, title, margin } }, size));
  }
}

customElements.define("rv-plot", Plot);
