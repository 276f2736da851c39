// Shows a page that Python described, and turns what the visitor does into patches of its state.
// A patch shows at once (the marked choice, the selected step); the server's answer brings the
// numbers. ui/board.py lists the attributes that are read here.
import "./diagram/diagram.js";
import "./hold.js";
import "./player.js";
import "./plot.js";
import { copyFrom, keep } from "./browser.js";
import { Chain } from "./diagram/chain.js";
import { saveDrawings } from "./diagram/download.js";
import { withItsStyles } from "./diagram/styled.js";
import { figureTags, patch } from "./dom.js";
import { beginsNewText, controlOf, hasSelection, showValue } from "./inputs.js";
import { handToUploader, themeBackground } from "./insides.js";
import { Presenter } from "./present/present.js";
import { scrollToChoice, uncover } from "./sight.js";

/** @import { Diagram } from "./diagram/diagram.js" */
/** @import { Plot } from "./plot.js" */

const TYPING_MS = 200;
const MEGABYTE = 2 ** 20;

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
  /** Counts the drags and the runs of typing. Each is one entry in the browser's history. */
  gestures = 0;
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
    root.addEventListener("click", (event) => this.onClick(event));
    root.addEventListener("input", (event) => {
      // While Chinese is being composed, the box holds pinyin that is not yet text.
      if (!(/** @type {InputEvent} */ (event).isComposing)) this.onInput(controlOf(event));
    });
    root.addEventListener("compositionend", (event) => this.onInput(controlOf(event)));
    root.addEventListener("change", (event) => this.onChange(controlOf(event)));
    root.addEventListener("focusin", (event) => {
      const control = controlOf(event);
      if (control.given?.commit) control.select();
      uncover(control, root);
    });
    root.addEventListener("focusout", (event) => {
      controlOf(event).typing = false;
      this.gestures += 1;
    });
    root.addEventListener("pointerdown", (event) => {
      this.gestures += 1;
      if (controlOf(event).type === "range") this.holdSlider();
    });
    root.addEventListener("compositionstart", (event) => {
      if (hasSelection(controlOf(event))) this.gestures += 1;
    });
    root.addEventListener("beforeinput", (event) => {
      if (beginsNewText(event)) this.gestures += 1;
    });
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

  // From the visitor to the state

  /** @param {MouseEvent} event */
  onClick(event) {
    /** @type {Control | null} */
    const control = controlOf(event).closest("button, a");
    if (!control) return;
    const { set, copy, focus, save, svg, unfolds, go } = control.given ?? {};
    // Safari would leave the focus in the text box.
    if (control.localName === "button") control.focus({ preventScroll: true });
    if (!copy) closeDropdown(control); // a button that copies stays, to show that it has
    if (set) this.set(set);
    const watched = control.closest("[watched]");
    if (watched) this.onceCaughtUp(() => watched.scrollIntoView({ block: "nearest" }));
    if (copy) this.onceCaughtUp(() => control.isConnected && copyFrom(control));
    if (focus) this.selectText(focus);
    if (save) saveChart(control, save);
    if (svg) saveDiagram(control, svg, this.colours);
    if (unfolds !== undefined) toggleExpanded(control);
    const opensElsewhere = event.ctrlKey || event.metaKey || event.shiftKey;
    if (go !== undefined && !opensElsewhere) {
      event.preventDefault();
      this.follow(control);
    }
  }

  /**
   * A link's keys may hold what was just typed, so they are read from the page that knows of it.
   * @param {Control} link
   */
  follow(link) {
    const { href = "" } = link.given;
    const words = link.textContent;
    const go = () => {
      const latest = [link, ...this.controls("a[go]")].find(
        (other) => other.isConnected && other.textContent === words,
      );
      this.send(/** @satisfies {BoardEvents} */ ({ go: latest?.given.href ?? href }));
    };
    const hasKeys = !href.endsWith("?");
    if (hasKeys) this.onceCaughtUp(go);
    else go();
  }

  /** @param {string} key of a text box */
  selectText(key) {
    const [box] = this.controls(`[bind=${key}]`);
    box?.focus();
    box?.select();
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

  /** @param {Control} control */
  onInput(control) {
    const { bind, stops, keep: kept = [], pause = TYPING_MS } = control.given ?? {};
    control.typing = true;
    if (!bind || control.type === "number") return;
    if (control.type === "checkbox") {
      this.set({ [bind]: control.checked ? 1 : 0 });
      return;
    }
    /** @type {Patch} */
    const change = {};
    for (const key of kept) change[key] = this.state[key];
    change[bind] = stops ? stops[control.valueAsNumber] : control.value;
    if (control.localName !== "select") change.gesture = `${bind} ${this.gestures}`;
    const answersAtOnce = control.matches("select, [type=range]");
    this.set(change, answersAtOnce ? 0 : pause);
  }

  /**
   * A file was chosen, or a box was left or had Enter pressed in it.
   * @param {Control} control
   */
  onChange(control) {
    const { commit, subject = "" } = control.given ?? {};
    control.typing = false;
    if (control.type === "file") this.upload(control);
    if (control.type === "number") this.takeNumber(control);
    if (commit) this.set({ [commit]: [subject, control.value] });
  }

  /** @param {Control} box */
  takeNumber(box) {
    const { bind } = box.given;
    box.setAttribute("aria-invalid", String(!box.validity.valid));
    if (bind && box.validity.valid) this.set({ [bind]: box.valueAsNumber });
  }

  /** @param {Control} chooser */
  upload(chooser) {
    const { carrier, megabytes = 0 } = chooser.given;
    const file = chooser.files?.[0];
    if (!file || !carrier) return;
    if (file.size > megabytes * MEGABYTE) {
      this.send(/** @satisfies {BoardEvents} */ ({ oversize: megabytes }));
    } else {
      const failure = /** @satisfies {BoardEvents} */ ({ upload_failed: true });
      handToUploader(carrier, file, () => this.send(failure));
      this.root.toggleAttribute("data-busy", true);
    }
    chooser.value = ""; // so that the same file can be chosen again
  }
}

/** @param {Element} item */
function closeDropdown(item) {
  const dropdown = /** @type {HTMLElement | null} */ (item.closest(".dropdown"));
  dropdown?.hidePopover();
}

/** @param {Element} button */
function toggleExpanded(button) {
  const wasExpanded = button.getAttribute("aria-expanded") === "true";
  button.setAttribute("aria-expanded", String(!wasExpanded));
}

/** @param {Element} button @param {string} name */
function saveChart(button, name) {
  const plot = /** @type {Plot} */ (button.closest("figure")?.querySelector("rv-plot"));
  plot.save(name);
}

/** @param {Element} button @param {string} name @param {Colours} colours */
function saveDiagram(button, name, colours) {
  const network = /** @type {Diagram | null} */ (button.closest("rv-diagram, rv-backprop"));
  const above = /** @type {Element} */ (button.previousElementSibling);
  if (network) network.save(name);
  else if (above instanceof Chain) above.save(name);
  else {
    const svg = /** @type {SVGSVGElement} */ (above.closest("svg") ?? above.querySelector("svg"));
    saveDrawings(name, [withItsStyles(svg)], [], colours);
  }
}
