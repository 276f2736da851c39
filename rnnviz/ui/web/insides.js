// All that our scripts know of Streamlit's and Plotly's insides. Neither promises any of it, so
// tests/browser/test_insides.py tries each, and names the one that an upgrade has broken.

// Streamlit

/** @param {string | URL | null | undefined} url */
function isThisPage(url) {
  return new URL(url ?? "", location.href).pathname === location.pathname;
}

/**
 * Streamlit adds to the history at every change of the link, and writes the next page's keys into
 * this page's entry. From now on, only its moves to another page get through.
 * @param {() => void} beforeLeaving
 * @returns {Pick<History, "pushState" | "replaceState">} the browser's own functions
 */
export function takeOverHistory(beforeLeaving) {
  const pushState = history.pushState.bind(history);
  const replaceState = history.replaceState.bind(history);
  // After Back or Forward the address is right already, and a late answer must not change it.
  let movedInHistory = false;
  addEventListener("popstate", () => {
    movedInHistory = true;
  });
  addEventListener(
    "click",
    () => {
      movedInHistory = false;
    },
    { capture: true },
  );
  history.pushState = (state, title, url) => {
    if (isThisPage(url) || movedInHistory) return;
    beforeLeaving();
    pushState(state, title, url);
  };
  history.replaceState = (state, title, url) => {
    if (!isThisPage(url)) replaceState(state, title, url);
  };
  return { pushState, replaceState };
}

/** The parts of the address that are Streamlit's own, each as key=value. */
export function embedKeys() {
  const pairs = location.search.slice(1).split("&");
  return pairs.filter((pair) => /^embed(_options)?=/i.test(pair));
}

/** Whether the server is connected, and is not running this visitor's page. */
export function serverIsIdle() {
  const idle = '[data-test-connection-state="CONNECTED"][data-test-script-state="notRunning"]';
  return document.querySelector(idle) !== null;
}

/**
 * The background of Streamlit's theme, as #rrggbb. Outside Streamlit it is empty.
 * @param {Element} node
 */
export function themeBackground(node) {
  return getComputedStyle(node).getPropertyValue("--st-background-color").trim();
}

/**
 * Hands a file to one of Streamlit's uploaders, which are hidden because they speak only English.
 * Streamlit fetches their script only when it first needs one, so the file may have to wait.
 * @param {string} key the uploader's
 * @param {File} file
 * @param {() => void} onFailure
 */
export async function handToUploader(key, file, onFailure) {
  const uploader = /** @type {HTMLInputElement} */ (
    await appearance(`.st-key-${key} input[type=file]`)
  );
  const frame = /** @type {Element} */ (uploader.closest(`.st-key-${key}`));
  const transfer = new DataTransfer();
  transfer.items.add(file);
  uploader.files = transfer.files;
  uploader.dispatchEvent(new Event("change", { bubbles: true }));
  await appearance(`.st-key-${key} [data-testid=stFileChip][aria-invalid]`, frame);
  onFailure();
}

/**
 * @param {string} selector
 * @param {Element} [owner] if that leaves the page first, the wait never ends
 * @returns {Promise<Element>} once the page has such an element
 */
function appearance(selector, owner = document.body) {
  return new Promise((resolve) => {
    const observer = new MutationObserver(look);
    function look() {
      const element = document.querySelector(selector);
      if (element || !owner.isConnected) observer.disconnect();
      if (element) resolve(element);
    }
    observer.observe(document.body, { subtree: true, childList: true, attributes: true });
    look();
  });
}

// Plotly. Places are in pixels from the chart's top left corner.

/**
 * The layout's `meta`, once the chart is drawn.
 * @param {PlotlyChart} chart
 * @returns {{ step?: "x" | "y" | "point", unit?: boolean }}
 */
export function drawnMeta(chart) {
  return chart._fullLayout?.meta ?? {};
}

/**
 * The part of the chart within its margins.
 * @param {PlotlyChart} chart
 * @returns {Rectangle}
 */
export function plotArea(chart) {
  const { l, t, w, h } = chart._fullLayout._size;
  return { left: l, top: t, width: w, height: h };
}

/**
 * Where a value lies along an axis. On an axis of names, the value is the name's index.
 * @param {PlotlyChart} chart
 * @param {"x" | "y"} axisName
 * @param {number} value
 * @returns {number}
 */
export function pixelOf(chart, axisName, value) {
  const axis = chart._fullLayout[`${axisName}axis`];
  return axis._offset + axis.l2p(value);
}

/**
 * Where a dot of the first trace lies. Only `_fullData` holds its arrays unpacked.
 * @param {PlotlyChart} chart
 * @param {number} index
 * @returns {Point}
 */
export function dotPosition(chart, index) {
  const dots = chart._fullData[0];
  return { x: pixelOf(chart, "x", dots.x[index]), y: pixelOf(chart, "y", dots.y[index]) };
}

/**
 * What was clicked: [row, column] in a heatmap, else the dot's index in its trace.
 * @param {PlotlyObject} point from a `plotly_click` event
 * @returns {[number, number] | number}
 */
export function clickedIndex(point) {
  return point.pointIndex;
}

/**
 * A point's pixels within the area of the curves.
 * @param {PlotlyChart} chart
 * @param {number} x
 * @param {number} y
 * @returns {number[]}
 */
export function pointInArea(chart, x, y) {
  const { xaxis, yaxis } = chart._fullLayout;
  return [xaxis.c2p(x), yaxis.c2p(y)];
}

/**
 * The SVG of each curve: its group, its line and its first dot, with its place in the data.
 * @param {PlotlyChart} chart
 */
export function drawnCurves(chart) {
  return [...chart.querySelectorAll(".scatterlayer > .trace")].map((group) => ({
    /** @type {number} */
    index: /** @type {PlotlyObject} */ (group).__data__[0].trace.index,
    group,
    line: group.querySelector(".js-line"),
    dot: group.querySelector(".point"),
  }));
}
