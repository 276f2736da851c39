// Shows a page that Python described, and holds its state, which listener.js patches.
// A patch shows at once (the marked choice, the selected step); the server's answer brings the
// numbers. ui/board.py lists the attributes that the two read.
import "./diagram/diagram.js";
import "./hold.js";
import "./player.js";
import "./plot.js";
import { keep } from "./browser.js";
import { figureTags, patch } from "./dom.js";
import { showValue } from "./inputs.js";
import { themeBackground } from "./insides.js";
import { Listener } from "./listener.js";
import { Presenter } from "./present/present.js";
import { scrollToChoice } from "./sight.js";

/** @import { Plot } from "./plot.js" */

const SELECTION_KEYS = ["step", "layer", "dir", "fold"]; // the figures show these at once
const LEAVING_KEYS = ["chapter", "restore"]; // these bring other figures

export class Board {
  /** @type {Patch} */
  state = {};
  /** @type {boolean | undefined} */
  dark;
  /** @type {Colours} each role's colour in the present theme */
  colours = {};
  /** @type {Colours} the same colours, each under its counterpart in the light theme */
  fromLight = {};
  /** @type {string | undefined} */
  scrollKey;
  /** Whether the visitor has done something that the page does not yet know. */
  isBehind = false;
  sliderIsHeld = false;
  /** @type {(() => void) | undefined} what a click does once the page has caught up */
  waiting;

  /**
   * @param {HTMLElement} root
   * @param {Send} send
   * @param {string} plotlyUrl fetched for the first chart, unless the page has Plotly already
   */
  constructor(root, send, plotlyUrl = "") {
    this.root = Object.assign(root, { className: "rv", board: this });
    /** @type {Send} */
    this.send = (change, delay) => {
      if (LEAVING_KEYS.some((key) => key in change)) this.stopPlaying();
      send(change, delay);
    };
    this.plotlyUrl = plotlyUrl;
    this.presenter = new Presenter(this);
    addEventListener("storage", () => root.isConnected && this.keepEntries()); // from another tab
    new Listener(this).listen();
  }

  /**
   * @param {BoardPage & Partial<ServedPage>} page
   * @param {Patch} pending what the visitor has done that the page does not yet know
   */
  show(page, pending = {}) {
    this.state = { ...page.state, ...pending };
    this.applyTheme(page.colours);
    document.documentElement.lang = page.lang;
    patch(this.root, page.body);
    for (const figure of this.figures()) figure.draw(this);
    this.showState();
    this.showSelection();
    this.isBehind = Object.keys(pending).length > 0;
    if (!("waiting" in pending)) {
      this.waiting?.();
      this.waiting = undefined;
    }
    if (this.scrollKey !== undefined && this.scrollKey !== page.scroll_key) {
      this.root.scrollIntoView({ block: "start" });
      this.controls("h1[tabindex]")[0]?.focus({ preventScroll: true });
    }
    this.scrollKey = page.scroll_key;
    this.keepEntries();
  }

  /** @param {Element} element one that is `lazy`. Removing `data-open` closes it again. */
  open(element) {
    element.toggleAttribute("data-open", true);
    const { postponed } = /** @type {Element & Patched} */ (element);
    if (!postponed) return;
    patch(element, postponed);
    for (const figure of this.figures(element)) figure.draw(this);
    this.showState();
  }

  keepEntries() {
    for (const element of this.controls("[keeps]")) keep(element, this.send);
  }

  /** A step that is played while the next page is on its way would select a step of that page. */
  stopPlaying() {
    for (const player of this.root.querySelectorAll("rv-diagram, rv-backprop, step-player")) {
      /** @type {Element & { pause(): void }} */ (player).pause();
    }
    this.showSelection();
  }

  /**
   * @param {Patch} change
   * @param {number} [delay] given for a stream of changes, of which only the last matters
   */
  set(change, delay) {
    Object.assign(this.state, change);
    this.isBehind = true;
    this.showState();
    if (SELECTION_KEYS.some((key) => key in change)) this.showSelection();
    this.send(change, delay);
  }

  /**
   * What is copied or followed comes from the server, which must first hear of what was just done.
   * @param {() => void} act
   */
  onceCaughtUp(act) {
    if (this.isBehind) {
      this.waiting = act;
      this.send(/** @satisfies {BoardEvents} */ ({ waiting: true }));
    } else {
      act();
    }
  }

  /**
   * Until it is let go, charts are sketched, and the page doesn't shrink: that would scroll it, and
   * move the slider from under the hand.
   */
  holdSlider() {
    this.sliderIsHeld = true;
    this.root.style.minHeight = `${this.root.offsetHeight}px`;
    const listening = new AbortController();
    const letGo = () => {
      listening.abort();
      this.sliderIsHeld = false;
      this.root.style.minHeight = "";
      this.presenter.show();
      for (const plot of this.root.querySelectorAll("rv-plot")) {
        /** @type {Plot} */ (plot).draw(this);
      }
    };
    addEventListener("pointerup", letGo, { signal: listening.signal });
    addEventListener("pointercancel", letGo, { signal: listening.signal });
  }

  /** @returns {NodeListOf<Element & { draw(board: Board): void, showSelection(): void }>} */
  figures(/** @type {Element} */ within = this.root) {
    return within.querySelectorAll(figureTags.join(", "));
  }

  /** @param {string} selector @returns {NodeListOf<Control>} */
  controls(selector) {
    return this.root.querySelectorAll(selector);
  }

  isDark() {
    const background = themeBackground(this.root);
    if (!background) return matchMedia("(prefers-color-scheme: dark)").matches;
    const red = Number.parseInt(background.slice(1, 3), 16);
    return red < 128;
  }

  /** @param {BoardPage["colours"]} palette */
  applyTheme(palette) {
    const dark = this.isDark();
    if (dark === this.dark) return;
    this.dark = dark;
    for (const [role, [lightColour, darkColour]] of Object.entries(palette)) {
      const colour = dark ? darkColour : lightColour;
      this.colours[role] = colour;
      this.fromLight[lightColour] = colour;
      this.root.style.setProperty(`--${role}`, colour);
    }
    this.root.style.colorScheme = dark ? "dark" : "light";
  }

  // From the state to the page

  showState() {
    for (const button of this.controls("[choice]")) this.markChoice(button);
    for (const control of this.controls("[bind]")) {
      showValue(control, String(this.state[control.given.bind ?? ""] ?? ""));
    }
    for (const box of this.controls("input[commit]")) this.resetBox(box);
    for (const part of this.controls("[when]")) {
      part.hidden = !this.stateHas(JSON.parse(part.given.when ?? "{}"));
    }
    this.presenter.show();
  }

  showSelection() {
    for (const figure of this.figures()) figure.showSelection();
  }

  /**
   * Values are compared as text, which is how a control reports them.
   * @param {Patch} values
   */
  stateHas(values) {
    return Object.keys(values).every((key) => String(this.state[key]) === String(values[key]));
  }

  /** @param {Control} button */
  markChoice(button) {
    const pressed = this.stateHas(button.given.set ?? {});
    if (button.getAttribute("aria-pressed") === String(pressed)) return;
    button.setAttribute("aria-pressed", String(pressed));
    if (pressed) scrollToChoice(button);
  }

  /**
   * Once the server has answered a `commit` box, the box shows the server's value again.
   * @param {Control} box
   */
  resetBox(box) {
    const awaitsAnswer = (box.given.commit ?? "") in this.state;
    if (box.typing || awaitsAnswer || box.value === box.defaultValue) return;
    box.value = box.defaultValue;
    if (box === document.activeElement) box.select();
  }
}
