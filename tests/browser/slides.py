"""What a class sees of a slide, in the screen's own pixels."""

from scripts.harness import settle

# A figure is fitted, then draws itself, and may then be fitted again.
_AT_REST = """async () => {
  await document.fonts.ready;
  for (let frame = 0; frame < 6; frame++) await new Promise(requestAnimationFrame);
}"""
_MEASURE = """() => {
  const shown = (selector) => [...document.querySelectorAll(selector)].filter(
    (node) => node.checkVisibility({ visibilityProperty: true, opacityProperty: true }));
  const magnified = (node) => {
    if (node.getScreenCTM) return Math.hypot(node.getScreenCTM().a, node.getScreenCTM().b);
    const part = node.closest("[slide]");
    return part.getBoundingClientRect().width / part.offsetWidth;
  };
  const within = (inner, outer) =>
    inner.left > outer.left - 2 && inner.right < outer.right + 2 &&
    inner.top > outer.top - 2 && inner.bottom < outer.bottom + 2;
  const overlap = (a, b) =>
    a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 1 && b.top < a.bottom - 1;

  const screen = new DOMRect(0, 0, innerWidth, innerHeight);
  const parts = shown("[slide]").map(
    (part) => [part.getAttribute("slide"), part.getBoundingClientRect()]);
  const cut = parts
    .filter(([name, box]) => !within(box, screen) ||
      parts.some(([other, its]) => other !== name && overlap(box, its)))
    .map(([name]) => name);
  for (const box of shown("[slide], [slide] *")) {
    const scrolls = /auto|scroll/.test(getComputedStyle(box).overflow);
    const excess = Math.max(box.scrollHeight - box.clientHeight, box.scrollWidth - box.clientWidth);
    if (scrolls && excess > 1) cut.push(`${box.localName}.${box.className}`);
  }

  const labels = [];
  const inked = shown("[slide=figure] :is(rv-plot, path, rect, .track, td)").map(
    (node) => node.getBoundingClientRect());
  for (const node of shown("[slide], [slide] *")) {
    for (const text of node.childNodes) {
      if (text.nodeType !== Node.TEXT_NODE || !/[^\\s\\u200b]/.test(text.data)) continue;
      const range = new Range();
      range.selectNode(text);
      const box = range.getBoundingClientRect();
      if (!box.width || node.closest(".margin > :not(:first-child)")) continue; // spare names
      const size = parseFloat(getComputedStyle(node).fontSize) * magnified(node);
      labels.push([Math.round(size * 10) / 10, text.data]);
      if (!within(box, screen)) cut.push(text.data);
      if (node.closest("[slide=figure]")) inked.push(box);
    }
  }
  const span = (low, high) =>
    Math.max(...inked.map((box) => box[high])) - Math.min(...inked.map((box) => box[low]));
  const filled = [span("left", "right") / innerWidth, span("top", "bottom") / innerHeight];
  return { cut, labels: labels.sort((a, b) => a[0] - b[0]), filled };
}"""


def measure(page):
    """What is `cut` off or overlaps, the `labels` from the smallest up, each as [size, text], and
    the shares of the screen's width and height that the figure has `filled`."""
    page.evaluate(_AT_REST)
    settle(page)
    return page.evaluate(_MEASURE)
