// Bring the DOM in line with [tag, attributes, children] trees, changing only what differs.
const SVG = "http://www.w3.org/2000/svg";
const DATA = new Set(["spec", "set", "copy"]); // kept as properties, since they are not text

// Builds a tree in the browser. A child is text, an element, a list of those, or something false.
export function el(tag, attributes, ...children) {
  return { 0: tag, 1: attributes, 2: children.flat(Infinity).filter(Boolean) };
}

// An element is kept, with its focus and scroll, while its tag, its first class and its id stay the same.
const kindOf = (child) =>
  typeof child === "string" ? "#text" : `${child[0]}.${child[1].class?.split(" ")[0]}#${child[1].id}`;

export function patch(parent, children) {
  const spare = new Map();
  for (const node of parent.childNodes) {
    if (!spare.has(node.kind)) spare.set(node.kind, []);
    spare.get(node.kind).push(node);
  }
  const nodes = children.map((child) => spare.get(kindOf(child))?.shift() ?? create(parent, child));
  for (const left of spare.values()) left.forEach((node) => node.remove());
  let next = parent.firstChild;
  nodes.forEach((node, i) => {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
    update(node, children[i]);
  });
}

function create(parent, child) {
  let node;
  if (typeof child === "string") node = document.createTextNode("");
  else if (child[0] === "svg" || parent.namespaceURI === SVG) node = document.createElementNS(SVG, child[0]);
  else node = document.createElement(child[0]);
  return Object.assign(node, { kind: kindOf(child), given: {} });
}

function update(node, child) {
  if (typeof child === "string") {
    if (node.data !== child) node.data = child;
    return;
  }
  const { 0: tag, 1: attributes, 2: children } = child;
  for (const name of new Set([...Object.keys(node.given), ...Object.keys(attributes)])) {
    const value = attributes[name];
    if (DATA.has(name) || value === node.given[name]) continue;
    if (value === undefined) node.removeAttribute(name);
    else node.setAttribute(name, value);
  }
  node.given = attributes;
  const fillsItself = tag.startsWith("rv-") || (attributes.bind && tag !== "select");
  if (!fillsItself) patch(node, children);
}

export const load = (tag, attributes) =>
  new Promise((onload, onerror) =>
    document.head.append(Object.assign(document.createElement(tag), attributes, { onload, onerror })),
  );

export function unpack({ dtype, bdata, shape }) {
  const text = atob(bdata);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const values = new (dtype === "i1" ? Int8Array : Float64Array)(bytes.buffer);
  return { values, shape: shape.split(",").map(Number) };
}

export function save(name, href) {
  Object.assign(document.createElement("a"), { download: name, href }).click();
}
