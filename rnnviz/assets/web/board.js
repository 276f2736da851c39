// Shows a page that Python described, and turns what the visitor does into patches of its state.
// A patch shows at once (the marked choice, the selected step). The server's answer brings the numbers.
import "./diagram.js";
import "./plot.js";
import { patch, save } from "./dom.js";

const TYPING_MS = 200;

export class Board {
  constructor(root, send, plotly) {
    Object.assign(this, { root, send, plotly });
    root.className = "rv";
    root.board = this;
    root.onclick = (event) => this.click(event);
    root.oninput = (event) => event.isComposing || this.input(event.target);
    root.addEventListener("compositionend", (event) => this.input(event.target));
    root.addEventListener("focusin", ({ target }) => target.given?.commit && target.select());
    root.addEventListener("focusout", ({ target }) => (target.typing = false));
    root.onchange = (event) => this.commit(event.target);
  }

  show(page, pending = {}) {
    this.state = { ...page.state, ...pending };
    this.paint(page.colours);
    document.documentElement.lang = page.lang;
    patch(this.root, page.body);
    this.figures().forEach((figure) => figure.draw(this));
    this.reflect();
    if (page.file && page.file.id !== this.savedFile) {
      this.savedFile = page.file.id;
      const bytes = Uint8Array.from(atob(page.file.data), (letter) => letter.charCodeAt(0));
      const url = URL.createObjectURL(new Blob([bytes]));
      save(page.file.name, url);
      setTimeout(() => URL.revokeObjectURL(url), 60000);
    }
    if (this.scene !== undefined && this.scene !== page.scene) this.root.scrollIntoView({ block: "start" });
    this.scene = page.scene;
  }

  // `delay` is for a stream of changes, of which only the last matters.
  set(change, delay) {
    Object.assign(this.state, change);
    this.reflect();
    this.send(change, delay);
  }

  figures() {
    return this.root.querySelectorAll("rv-diagram, rv-plot");
  }

  paint(colours) {
    const background = getComputedStyle(this.root).getPropertyValue("--st-background-color").trim();
    const dark = background
      ? parseInt(background.slice(1, 3), 16) < 128
      : matchMedia("(prefers-color-scheme: dark)").matches;
    if (dark === this.dark) return;
    this.dark = dark;
    this.colours = Object.fromEntries(Object.entries(colours).map(([role, pair]) => [role, pair[+dark]]));
    this.swaps = Object.fromEntries(Object.values(colours).map((pair) => [pair[0], pair[+dark]]));
    for (const [role, colour] of Object.entries(this.colours)) this.root.style.setProperty(`--${role}`, colour);
    this.root.style.colorScheme = dark ? "dark" : "light";
  }

  reflect() {
    const same = ([key, value]) => String(this.state[key]) === String(value);
    for (const node of this.root.querySelectorAll("[choice]")) {
      const pressed = String(Object.entries(node.given.set).every(same));
      if (node.getAttribute("aria-pressed") === pressed) continue;
      node.setAttribute("aria-pressed", pressed);
      const strip = pressed === "true" && node.matches(".chips > :nth-child(n + 9)") && node.parentNode;
      if (strip && Math.abs(node.offsetTop - strip.scrollTop - 60) > 65) strip.scrollTop = node.offsetTop - 60;
    }
    for (const node of this.root.querySelectorAll("[bind]")) {
      const value = String(this.state[node.given.bind] ?? "");
      const typing = node === document.activeElement && node.matches("textarea, input:not([type])");
      if (node.localName === "span") node.textContent = value;
      else if (node.value !== value && !typing) node.value = value;
    }
    for (const node of this.root.querySelectorAll("input[commit]")) {
      if (node.typing || node.value === node.defaultValue || node.given.commit in this.state) continue;
      node.value = node.defaultValue;
      if (node === document.activeElement) node.select();
    }
    for (const node of this.root.querySelectorAll("[when]")) {
      node.hidden = !Object.entries(JSON.parse(node.given.when)).every(same);
    }
    this.figures().forEach((figure) => figure.select());
  }

  click(event) {
    const node = event.target.closest("button, a");
    const { set, copy, go, href, save: name } = node?.given ?? {};
    if (node?.localName === "button") node.focus({ preventScroll: true }); // Safari leaves it in the text box
    if (set) this.set(set);
    if (copy) this.copy(node, copy);
    if (name) node.closest("figure").querySelector("rv-plot").save(name);
    if (go !== undefined && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
      event.preventDefault();
      this.send({ go: href });
    }
  }

  input(node) {
    const key = node.given?.bind;
    node.typing = true;
    // `keep` names keys that the server had been choosing, and that now stay as they are shown.
    const kept = Object.fromEntries(node.given?.keep?.map((name) => [name, this.state[name]]) ?? []);
    if (key) this.set({ ...kept, [key]: node.value }, node.matches("select, [type=range]") ? 0 : (node.given.pause ?? TYPING_MS));
  }

  // A box that reports on Enter or on leaving, with what it stands for.
  commit(node) {
    const { commit, subject } = node.given ?? {};
    node.typing = false;
    if (node.type === "file") this.upload(node);
    if (commit) this.set({ [commit]: [subject ?? "", node.value] });
  }

  // Hand a chosen file to Streamlit's uploader, which is hidden because it speaks only English.
  upload(node) {
    const { carrier, megabytes } = node.given;
    const [file] = node.files;
    if (file?.size > megabytes * 2 ** 20) this.send({ oversize: megabytes });
    else if (file) {
      const transfer = new DataTransfer();
      transfer.items.add(file);
      const uploader = document.querySelector(`.st-key-${carrier} input[type=file]`);
      uploader.files = transfer.files;
      uploader.dispatchEvent(new Event("change", { bubbles: true }));
      this.root.toggleAttribute("data-busy", true);
    }
    node.value = "";
  }

  // The clipboard API needs HTTPS, which a classroom's laptop lacks. This way works everywhere.
  copy(node, text) {
    const fill = (event) => {
      event.clipboardData.setData("text/plain", text);
      event.preventDefault();
    };
    document.addEventListener("copy", fill);
    const copied = document.execCommand("copy");
    document.removeEventListener("copy", fill);
    node.toggleAttribute("data-done", copied);
    setTimeout(() => node.removeAttribute("data-done"), 1500);
  }
}
