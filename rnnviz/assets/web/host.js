// A board inside the Streamlit app: its style sheet, the address bar, and the line to the server.
import { Board } from "./board.js";
import { load } from "./dom.js";

const RESEND_MS = 4000;
const sheet = (name) => load("link", { rel: "stylesheet", href: new URL(`${name}.css`, import.meta.url) });
const styled = Promise.all(["board", "diagram", "tags", "lesson"].map(sheet));

// Streamlit adds a history entry for every change of the link. Back should leave the page instead.
// On the way to another page it writes that page's keys before its path, which must not touch this entry.
const push = history.pushState.bind(history);
const samePage = (url) => new URL(url, location).pathname === location.pathname;
let leaving = false;
const PAGE_LINKS = "[data-testid=stTopNavLink], [data-testid=stTopNavDropdownLink], [data-testid=stSidebarNavLink]";
addEventListener("click", (event) => {
  const link = event.target.closest(PAGE_LINKS);
  if (link) leaving = !samePage(link.href);
}, true);
history.pushState = (state, title, url) => {
  if (!samePage(url)) {
    leaving = false;
    push(state, title, url);
  } else if (!leaving) history.replaceState(state, title, url);
};

// Patches are numbered and kept until the server confirms them, with one message under way at a time.
// So none is lost, and a dragged slider sends as fast as the server answers, never faster.
class Line {
  id = Math.random().toString(36).slice(2);
  count = 0;
  sent = 0;
  confirmed = 0;
  waiting = [];

  constructor(root) {
    this.root = root;
  }

  add(patch, delay) {
    if (patch.go) leaving = !samePage(patch.go);
    const last = this.waiting.at(-1);
    const sameKeys = last && String(Object.keys(last.patch)) === String(Object.keys(patch));
    if (delay !== undefined && sameKeys && last.n > this.sent) last.patch = patch;
    else this.waiting.push({ n: ++this.count, patch });
    clearTimeout(this.timer);
    if (delay) this.timer = setTimeout(() => this.flush(), delay);
    else this.flush();
  }

  flush(again = false) {
    if (!this.waiting.length || !this.root.isConnected || (this.sent > this.confirmed && !again)) return;
    this.sent = this.count;
    this.root.toggleAttribute("data-busy", true);
    this.send({ id: this.id, patches: this.waiting, at: Date.now() });
    clearTimeout(this.retry);
    this.retry = setTimeout(() => this.root.hasAttribute("data-busy") && this.flush(true), RESEND_MS);
  }

  confirm([id, n]) {
    if (id === this.id) this.confirmed = n;
    this.waiting = this.waiting.filter((item) => item.n > this.confirmed);
    this.root.toggleAttribute("data-busy", this.sent > this.confirmed);
    return Object.assign({}, ...this.waiting.map((item) => item.patch));
  }
}

const mounted = new WeakMap();

export async function show(parent, page, send) {
  await styled;
  if (!mounted.has(parent)) {
    const root = parent.appendChild(document.createElement("div"));
    const line = new Line(root);
    const plotly = new URL("plotly.min.js", import.meta.url);
    mounted.set(parent, { line, board: new Board(root, (patch, delay) => line.add(patch, delay), plotly) });
  }
  const { line, board } = mounted.get(parent);
  line.send = send;
  board.show(page, line.confirm(page.confirmed));
  line.flush();
  if (page.poll && !line.waiting.length) line.add({}, page.poll);
}
