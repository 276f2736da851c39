// Brings the DOM in line with [tag, attributes, children] trees, changing only what differs.

export const SVG = "http://www.w3.org/2000/svg";
const NOT_TEXT = new Set(["spec", "set", "copy"]); // these attributes are found only in `given`

/** @type {string[]} */
export const figureTags = [];

/**
 * A figure is an element that draws its own content from its `spec`, when the board tells it to.
 * @param {`rv-${string}`} tag
 * @param {CustomElementConstructor} figure
 */
export function defineFigure(tag, figure) {
  customElements.define(tag, figure);
  figureTags.push(tag);
}

/**
 * Builds a tree in the browser. It is numbered like the lists that Python sends, but is not a
 * list, so that flattening the content leaves it whole.
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {Content[]} content
 * @returns {Tree}
 */
export function el(tag, attributes, ...content) {
  return { 0: tag, 1: attributes, 2: flatten(content) };
}

/**
 * The text and trees in nested lists. Whatever is false or empty is left out.
 * @param {Content[]} content
 * @param {Child[]} children those found so far
 */
export function flatten(content, children = []) {
  for (const part of content) {
    if (Array.isArray(part)) flatten(part, children);
    else if (part) children.push(part);
  }
  return children;
}

/**
 * Makes `children` the content of `parent`. A node of the right kind is used again, and so keeps
 * its focus and scroll.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function patch(parent, children) {
  const spare = nodesByKind(parent);
  const nodes = children.map((child) => spare.get(kindOf(child))?.shift() ?? create(parent, child));
  for (const unused of spare.values()) {
    for (const node of unused) node.remove();
  }
  let next = parent.firstChild;
  nodes.forEach((node, index) => {
    if (node === next) next = node.nextSibling;
    else parent.insertBefore(node, next);
    const child = children[index];
    if (typeof child === "string") updateText(node, child);
    else updateElement(/** @type {Element & Patched} */ (node), child);
  });
}

/**
 * An element's kind is its tag, its first class and its id.
 * @param {Child} child
 */
function kindOf(child) {
  if (typeof child === "string") return "#text";
  const { 0: tag, 1: attributes } = child;
  const firstClass = attributes.class?.split(" ")[0];
  return `${tag}.${firstClass}#${attributes.id}`;
}

/** @param {Element} parent */
function nodesByKind(parent) {
  /** @type {Map<string, ChildNode[]>} */
  const groups = new Map();
  for (const node of /** @type {NodeListOf<ChildNode & Patched>} */ (parent.childNodes)) {
    const group = groups.get(node.kind);
    if (group) group.push(node);
    else groups.set(node.kind, [node]);
  }
  return groups;
}

/** @param {Element} parent @param {Child} child */
function create(parent, child) {
  return Object.assign(emptyNode(parent, child), { kind: kindOf(child), given: {} });
}

/** @param {Element} parent @param {Child} child @returns {ChildNode} */
function emptyNode(parent, child) {
  if (typeof child === "string") return document.createTextNode("");
  const tag = child[0];
  if (tag === "svg" || parent.namespaceURI === SVG) return document.createElementNS(SVG, tag);
  return document.createElement(tag);
}

/** @param {Node} node @param {string} text */
function updateText(node, text) {
  if (node.nodeValue !== text) node.nodeValue = text;
}

/** @param {Element & Patched} node @param {Tree} tree */
function updateElement(node, tree) {
  const { 0: tag, 1: attributes, 2: children } = tree;
  for (const name in node.given) {
    if (attributes[name] === undefined) node.removeAttribute(name);
  }
  for (const name in attributes) {
    const value = attributes[name];
    if (value === undefined || value === node.given[name] || NOT_TEXT.has(name)) continue;
    node.setAttribute(name, String(value));
  }
  node.given = attributes;
  const fillsItself = tag.startsWith("rv-") || (attributes.bind && tag !== "select");
  const isClosed = attributes.lazy !== undefined && !node.hasAttribute("data-open");
  node.postponed = isClosed ? children : undefined;
  if (!fillsItself && !isClosed) patch(node, children);
}

/** @param {Rectangle} rectangle in pixels */
export function styleAt({ left, top, width, height }) {
  return `left:${left}px;top:${top}px;width:${width}px;height:${height}px`;
}

/**
 * Adds a script or a style sheet to the document, and waits for it.
 * @param {"script" | "link"} tag
 * @param {Record<string, string | URL>} properties
 */
export function load(tag, properties) {
  return new Promise((resolve, reject) => {
    const node = Object.assign(document.createElement(tag), properties);
    node.onload = resolve;
    node.onerror = reject;
    document.head.append(node);
  });
}

/** What ui/web_files.py has put in a document that it made. */
export function documentData() {
  return JSON.parse(document.getElementById("data")?.textContent ?? "");
}

/** @param {string} base64 */
export function decode(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) {
    bytes[index] = text.charCodeAt(index);
  }
  return bytes;
}

/** @param {PackedArray} packed @returns {NumberArray} */
export function unpack({ dtype, bdata, shape }) {
  const buffer = typeof bdata === "string" ? decode(bdata).buffer : bdata;
  const values = dtype === "i1" ? new Int8Array(buffer) : new Float64Array(buffer);
  return { values, shape: shape.split(",").map(Number) };
}

/** @param {CodedArray} coded @returns {Promise<PackedArray>} */
export async function inflate({ levels, codes, shape }) {
  const stream = new Blob([decode(codes)]).stream().pipeThrough(new DecompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  const known = unpack(levels).values;
  const count = shape.reduce((product, length) => product * length);
  const values = new Float64Array(count);
  for (let index = 0; index < count; index++) {
    let code = 0;
    for (let byte = 0; byte * count < bytes.length; byte++) {
      code += bytes[byte * count + index] << (8 * byte);
    }
    values[index] = known[code];
  }
  return { dtype: "f8", bdata: values.buffer, shape: shape.join() };
}

/** @param {string} name @param {string} url */
export function download(name, url) {
  const link = document.createElement("a");
  link.download = name;
  link.href = url;
  link.click();
}
