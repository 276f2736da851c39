// <rv-chain>: draws any unrolled chain as one <svg>, from a description, its `ChainSpec`.
//
// The description is a grid with nodes and arrows on it. ui/chain.py explains every field.
// - Steps run across, from 0, and may be fractions. Rows are listed from the top, each with an id.
//   A spot is [row, step]. The row "a..b" reaches from the top of row a to the bottom of row b.
// - A node is a box at a spot. It may have a frame, a wash, a text, a formula, a vector or a bar.
//   A vector stands upright in a box that is taller than wide. A text is never cut: the steps move
//   apart to hold it, and then it is set smaller.
// - An arrow leads from the node at one spot to the node at another, by one of a few routes.
// - A colour is a role of palette.py. A class is only a handle, for tests and for style sheets.
// - A length is in pixels at a font size of 15px, and grows with the element's font size.
//
// The drawing fills the element's width, and scrolls if that is too little. If CSS sets the
// element's height, the rows that `stretch` and the gaps above them fill that too.
//
// Python calls `chain` in ui/chain.py. A script makes el("rv-chain", { spec }), and after `patch`
// calls its `draw(board)`. Its spec may have `inSight(grid)`, which gives the nodes and arrows of
// the steps in sight, so that a long chain costs no more than a short one. network.js does that.
//
// `save` downloads the same drawing with every step, and its legend. Colours and fonts are
// attributes, so the file needs no style sheet.
import { defineFigure, el, flatten, patch } from "../dom.js";
import { arrowShape } from "./arrows.js";
import { saveDrawings } from "./download.js";
import { Grid, heightsOf, USUAL_FONT_SIZE } from "./layout.js";
import { legend } from "./legend.js";
import { nodeShape, rowNames } from "./nodes.js";

/** @import { Board } from "../board.js" */

const SCROLLBAR = scrollbarThickness();

export class Chain extends HTMLElement {
  /** @type {Attributes} */
  given = {};
  /** @type {Colours} */
  colours = {};
  /** @type {{ width: number, height: number, zoom: number } | undefined} */
  room;
  scrolled = 0; // in the drawing's own lengths, like all that follows
  /** @type {Content} what is drawn over the rest for a moment */
  passing;
  resizing = new ResizeObserver(() => this.onResize());

  constructor() {
    super();
    this.addEventListener("scroll", () => this.onScroll(), { capture: true });
    this.addEventListener("keydown", pressByKey);
  }

  disconnectedCallback() {
    this.resizing.disconnect();
    this.room = undefined;
  }

  get spec() {
    return /** @type {DrawnChain} */ (this.given.spec);
  }

  get stage() {
    return /** @type {HTMLElement} */ (this.firstElementChild);
  }

  /** @param {Board} board */
  draw(board) {
    if (this.spec === this.drawn && board.dark === this.dark && this.room) return;
    /** @type {DrawnChain | undefined} */
    this.drawn = this.spec;
    this.dark = board.dark;
    this.colours = board.colours;
    if (!this.room) {
      this.fill(null); // an empty stage, which can be measured
      this.room = this.measure();
      this.resizing.observe(this.stage);
    }
    this.render();
  }

  showSelection() {}

  measure() {
    const zoom = Number.parseFloat(getComputedStyle(this).fontSize) / USUAL_FONT_SIZE || 1;
    return { width: this.stage.clientWidth / zoom, height: this.stage.clientHeight / zoom, zoom };
  }

  render() {
    if (!this.room) return;
    const { width, height, zoom } = this.room;
    const grid = new Grid(this.spec, width, height, this.scrolled);
    this.grid = grid;
    /** @param {number} across @param {Attributes} attributes @param {Content} content */
    const svg = (across, attributes, content) => {
      const size = { width: Math.floor(across * zoom), height: Math.floor(grid.height * zoom) };
      const viewBox = `0 0 ${size.width / zoom} ${size.height / zoom}`;
      return el("svg", { ...size, viewBox, ...attributes }, content);
    };
    const drawn = [shapes(grid, this.colours), el("g", { class: "passing" }, this.passing)];
    // While the steps scroll, a copy of the rows' names stays in place.
    const style = `--width:${Math.floor(grid.gutter * zoom)}px`;
    const pinned = { class: "gutter", style, "aria-hidden": true };
    const scrolls = grid.fullWidth > width + 1;
    const pictures = [
      svg(grid.fullWidth, { class: "picture" }, drawn),
      scrolls && svg(grid.gutter, pinned, rowNames(grid, this.colours)),
    ];
    this.fill(pictures, scrolls ? SCROLLBAR : 0);
    this.dispatchEvent(new Event("chain-drawn", { bubbles: true }));
  }

  /** @param {Content} pictures @param {number} scrollbar the pixels that it takes under them */
  fill(pictures, scrollbar = 0) {
    const { label, rows, legend: keys } = this.spec;
    const [least, wanted] = heightsOf(rows).map((height) => {
      return `calc(${height / USUAL_FONT_SIZE}em + ${scrollbar}px)`;
    });
    const style = `min-height:${least};height:${wanted}`;
    const named = label ? { tabindex: 0, role: "group", "aria-label": label } : {};
    const stage = el("div", { class: "stage", style, ...named }, pictures);
    patch(this, flatten([stage, keys?.length ? legend(keys) : null]));
  }

  /** @param {Content} shapes drawn over the rest, which is left as it is */
  showPassing(shapes) {
    this.passing = shapes;
    const layer = this.querySelector(".passing");
    if (layer) patch(layer, flatten([shapes]));
  }

  /** @param {number} step it is scrolled into sight, unless it is there already */
  reveal(step) {
    if (this.grid) this.scrollToPlace(this.grid.scrollToShow(step));
  }

  /** @param {number} left */
  scrollToPlace(left) {
    if (!this.room || Math.abs(left - this.scrolled) < 1) return;
    this.scrolled = left;
    this.render();
    this.stage.scrollLeft = left * this.room.zoom;
  }

  onScroll() {
    // Hidden by a notebook, the stage reads 0 until it is back.
    if (!this.room || this.stage.clientWidth === 0) return;
    const left = this.stage.scrollLeft / this.room.zoom;
    if (Math.abs(left - this.scrolled) < 1) return;
    this.scrolled = left;
    if (this.spec.inSight) this.render();
    this.dispatchEvent(new Event("chain-scroll", { bubbles: true }));
  }

  onResize() {
    const room = this.measure();
    if (room.width === 0 || JSON.stringify(room) === JSON.stringify(this.room)) return;
    this.room = room;
    this.render();
    this.dispatchEvent(new Event("chain-resize", { bubbles: true }));
  }

  /** @returns {WholeDrawing} with every step, in sight or not */
  whole() {
    const { fullWidth, height } = /** @type {Grid} */ (this.grid);
    const grid = new Grid(this.spec, fullWidth, height, 0);
    return { width: fullWidth, height, shapes: shapes(grid, this.colours), title: this.spec.title };
  }

  /** @param {string} name */
  save(name) {
    saveDrawings(name, [this.whole()], this.spec.legend ?? [], this.colours);
  }
}

/** @param {Grid} grid @param {Colours} colours @returns {Content} from the back to the front */
function shapes(grid, colours) {
  const { nodes, arrows } = grid.marks();
  /** @param {ChainNode[]} some */
  const drawn = (some) => some.map((node) => nodeShape(node, grid.boxOf(node), colours));
  const lines = arrows.map((arrow) => arrowShape(arrow, grid, colours));
  return [
    el("g", { class: "behind" }, drawn(nodes.filter((node) => node.behind))),
    el("g", { class: "arrows" }, lines),
    el("g", { class: "nodes" }, drawn(nodes.filter((node) => !node.behind))),
    rowNames(grid, colours),
  ];
}

/** In pixels. It is 0 where scrollbars lie over the content, as on a phone. */
function scrollbarThickness() {
  const probe = document.body.appendChild(document.createElement("div"));
  probe.style.cssText = "position:fixed;height:50px;overflow-x:scroll;scrollbar-width:thin";
  const thickness = probe.offsetHeight - probe.clientHeight;
  probe.remove();
  return thickness;
}

/** @param {KeyboardEvent} event a node with `set` is a button, but SVG has no such element */
function pressByKey(event) {
  const pressed = /** @type {Element} */ (event.target);
  if (pressed.localName !== "a" || !["Enter", " "].includes(event.key)) return;
  event.preventDefault();
  event.stopPropagation();
  pressed.dispatchEvent(new MouseEvent("click", { bubbles: true }));
}

defineFigure("rv-chain", Chain);
