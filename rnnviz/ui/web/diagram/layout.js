// Where the rows, the steps and the nodes of a chain lie. Across is time.

export const USUAL_FONT_SIZE = 15;
export const SMALL = 12.5; // the size of a row's name, and of what stands beside an arrow
// A saved drawing is set in these, which are as wide on every computer, and wider than the page's.
export const PLAIN_FONT = 'Arial, Helvetica, "PingFang SC", "Microsoft YaHei", sans-serif';

const EDGE = 4; // above the first row and under the last
const STRETCH = { least: 0.7, most: 2.4 };
const PITCH = { least: 30, forText: 200, most: 190 };
const NARROW = 440; // below this width, a row's name takes a line for each word

const ruler = /** @type {CanvasRenderingContext2D} */ (
  document.createElement("canvas").getContext("2d")
);
/** @type {Map<string, number>} at a font size of 1 */
const measured = new Map();

export class Grid {
  /** @type {Map<string, { top: number, height: number }>} */
  rows = new Map();
  /** @type {Map<string, Rectangle>} of the nodes, by their spots */
  boxes = new Map();

  /**
   * @param {DrawnChain} spec
   * @param {number} width of the part that is in sight
   * @param {number} height
   * @param {number} scrolled
   */
  constructor(spec, width, height, scrolled) {
    this.spec = spec;
    this.width = width;

    // Across
    const lines = spec.rows.flatMap(({ name }) => (name ? this.linesOf(name) : []));
    this.gutter = lines.length > 0 ? Math.ceil(textWidth(lines, SMALL)) + 6 : 0;
    const [before, after] = spec.margins ?? [0, 0];
    const edges = this.gutter + before + after;
    const narrowest = Math.max(spec.pitch ?? PITCH.least, pitchForTexts(spec.nodes ?? []));
    const fitting = Math.min((width - edges) / spec.steps, PITCH.most);
    this.pitch = Math.max(narrowest, fitting); // from one step to the next
    const used = edges + this.pitch * spec.steps;
    this.fullWidth = Math.max(used, width);
    this.indent = (this.fullWidth - used) / 2;
    this.left = this.indent + this.gutter + before;

    // The steps in sight, and a little more on either side
    this.scrolled = clamp(scrolled, 0, this.fullWidth - width);
    this.first = Math.max(0, Math.floor((this.scrolled - this.left) / this.pitch) - 1);
    this.end = Math.min(spec.steps, this.first + Math.ceil(width / this.pitch) + 3);

    // Down
    const fixed = totalHeight(spec.rows, 0); // of the rows that don't stretch
    const elastic = totalHeight(spec.rows, 1) - fixed;
    const wanted = elastic > 0 ? (height - fixed) / elastic : 1;
    this.stretch = clamp(wanted, STRETCH.least, STRETCH.most);
    const stretched = totalHeight(spec.rows, this.stretch);
    this.height = Math.max(height, stretched);
    let top = EDGE + (this.height - stretched) / 2;
    for (const row of spec.rows) {
      const factor = row.stretch ? this.stretch : 1;
      top += (row.gap ?? 0) * factor;
      this.rows.set(row.id, { top, height: row.height * factor });
      top += row.height * factor;
    }
  }

  /** The nodes and arrows to draw. From here on, an arrow can find its nodes. */
  marks() {
    const { nodes = [], arrows = [] } = this.spec.inSight?.(this) ?? this.spec;
    for (const node of nodes) this.boxes.set(node.at.join(), this.boxOf(node));
    return { nodes, arrows };
  }

  /** @param {string} name of a row */
  linesOf(name) {
    return this.width < NARROW ? name.split(" ") : [name];
  }

  /** @param {number} step @returns {number} its middle */
  xOf(step) {
    return this.left + (step + 0.5) * this.pitch;
  }

  /** The step, or the fraction of one, in the middle of what is in sight. */
  get middle() {
    if (this.fullWidth <= this.width) return (this.spec.steps - 1) / 2;
    return (this.scrolled + (this.gutter + this.width) / 2 - this.left) / this.pitch - 0.5;
  }

  /** @param {string} id of a row, or "a..b" for several */
  rowOf(id) {
    const [upper, lower = upper] = id.split("..").map((part) => this.rows.get(part));
    if (!upper || !lower) throw new Error(`The chain has no row ${id}`);
    return { top: upper.top, height: lower.top + lower.height - upper.top };
  }

  /** @param {ChainNode} node @returns {Rectangle} */
  boxOf({ at: [id, step], width: wanted = this.pitch - 4, span, height, padding = 0 }) {
    const row = this.rowOf(id);
    const width = span ? Math.min(wanted, span * this.pitch) : wanted;
    const size = { width: width + 2 * padding, height: (height ?? row.height) + 2 * padding };
    const top = row.top + (row.height - size.height) / 2;
    return { left: this.xOf(step) - size.width / 2, top, ...size };
  }

  /** @param {Spot} spot @returns {Rectangle} of the node there, or else a point */
  boxAt(spot) {
    return this.boxes.get(spot.join()) ?? this.boxOf({ at: spot, width: 0, height: 0 });
  }

  /** @param {number} step @returns {number} a scroll that shows it: the present one, if it does */
  scrollToShow(step) {
    const x = this.xOf(step);
    const clearsGutter = x - this.pitch / 2 >= this.scrolled + this.gutter;
    const endsInSight = x + this.pitch / 2 <= this.scrolled + this.width + 1;
    const wanted = clearsGutter && endsInSight ? this.scrolled : x - (this.width + this.gutter) / 2;
    return clamp(wanted, 0, this.fullWidth - this.width);
  }
}

/** @param {ChainRow[]} rows @returns {number[]} the least height, and the one that they ask for */
export function heightsOf(rows) {
  return [totalHeight(rows, STRETCH.least), totalHeight(rows, 1)];
}

/** @param {ChainRow[]} rows @param {number} stretch */
function totalHeight(rows, stretch) {
  let total = 2 * EDGE;
  for (const row of rows) total += (row.height + (row.gap ?? 0)) * (row.stretch ? stretch : 1);
  return total;
}

/** @param {Partial<ChainNode>[]} nodes @returns {number} room for the longest, within reason */
export function pitchForTexts(nodes) {
  let pitch = 0;
  for (const { text, width, size = USUAL_FONT_SIZE } of nodes) {
    if (text && width === undefined) pitch = Math.max(pitch, textWidth([text], size) + 8);
  }
  return Math.min(pitch, PITCH.forText);
}

/** @param {string[]} texts @param {number} size @returns {number} the greatest width */
export function textWidth(texts, size) {
  const widths = texts.map((text) => {
    if (!measured.has(text)) measured.set(text, widest([text], `100px ${PLAIN_FONT}`) / 100);
    return Number(measured.get(text));
  });
  return Math.max(0, ...widths) * size;
}

/** @param {string[]} texts @param {string} font as in CSS @returns {number} the greatest width */
export function widest(texts, font) {
  ruler.font = font;
  return Math.max(...texts.map((text) => ruler.measureText(text).width));
}

/** @param {number} value @param {number} low @param {number} high */
export function clamp(value, low, high) {
  return Math.max(low, Math.min(value, high));
}

/** @param {Rectangle} box @returns {Point} */
export function middleOf({ left, top, width, height }) {
  return { x: left + width / 2, y: top + height / 2 };
}
