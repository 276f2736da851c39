// Turns what the visitor does on the board into patches of its state, downloads and uploads.
import { copyFrom } from "./browser.js";
import { Chain } from "./diagram/chain.js";
import { saveDrawings } from "./diagram/download.js";
import { withItsStyles } from "./diagram/styled.js";
import { beginsNewText, controlOf, hasSelection } from "./inputs.js";
import { handToUploader } from "./insides.js";
import { uncover } from "./sight.js";

/** @import { Board } from "./board.js" */
/** @import { Diagram } from "./diagram/diagram.js" */
/** @import { Plot } from "./plot.js" */

const TYPING_MS = 200;
const MEGABYTE = 2 ** 20;

export class Listener {
  /** Counts the drags and the runs of typing. Each is one entry in the browser's history. */
  gestures = 0;

  /** @param {Board} board */
  constructor(board) {
    this.board = board;
  }

  listen() {
    const { root } = this.board;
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
      if (controlOf(event).type === "range") this.board.holdSlider();
    });
    root.addEventListener("compositionstart", (event) => {
      if (hasSelection(controlOf(event))) this.gestures += 1;
    });
    root.addEventListener("beforeinput", (event) => {
      if (beginsNewText(event)) this.gestures += 1;
    });
  }

  /** @param {MouseEvent} event */
  onClick(event) {
    /** @type {Control | null} */
    const control = controlOf(event).closest("button, a");
    if (!control) return;
    const { set, copy, focus, save, svg, unfolds, go } = control.given ?? {};
    // Safari would leave the focus in the text box.
    if (control.localName === "button") control.focus({ preventScroll: true });
    if (!copy) closeDropdown(control); // a button that copies stays, to show that it has
    if (set) this.board.set(set);
    const watched = control.closest("[watched]");
    if (watched) this.board.onceCaughtUp(() => watched.scrollIntoView({ block: "nearest" }));
    if (copy) this.board.onceCaughtUp(() => control.isConnected && copyFrom(control));
    if (focus) this.selectText(focus);
    if (save) saveChart(control, save);
    if (svg) saveDiagram(control, svg, this.board.colours);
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
      const latest = [link, ...this.board.controls("a[go]")].find(
        (other) => other.isConnected && other.textContent === words,
      );
      this.board.send(/** @satisfies {BoardEvents} */ ({ go: latest?.given.href ?? href }));
    };
    const hasKeys = !href.endsWith("?");
    if (hasKeys) this.board.onceCaughtUp(go);
    else go();
  }

  /** @param {string} key of a text box */
  selectText(key) {
    const [box] = this.board.controls(`[bind=${key}]`);
    box?.focus();
    box?.select();
  }

  /** @param {Control} control */
  onInput(control) {
    const { bind, stops, keep: kept = [], pause = TYPING_MS } = control.given ?? {};
    control.typing = true;
    if (!bind || control.type === "number") return;
    if (control.type === "checkbox") {
      this.board.set({ [bind]: control.checked ? 1 : 0 });
      return;
    }
    /** @type {Patch} */
    const change = {};
    for (const key of kept) change[key] = this.board.state[key];
    change[bind] = stops ? stops[control.valueAsNumber] : control.value;
    if (control.localName !== "select") change.gesture = `${bind} ${this.gestures}`;
    const answersAtOnce = control.matches("select, [type=range]");
    this.board.set(change, answersAtOnce ? 0 : pause);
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
    if (commit) this.board.set({ [commit]: [subject, control.value] });
  }

  /** @param {Control} box */
  takeNumber(box) {
    const { bind } = box.given;
    box.setAttribute("aria-invalid", String(!box.validity.valid));
    if (bind && box.validity.valid) this.board.set({ [bind]: box.valueAsNumber });
  }

  /** @param {Control} chooser */
  upload(chooser) {
    const { carrier, megabytes = 0 } = chooser.given;
    const file = chooser.files?.[0];
    if (!file || !carrier) return;
    if (file.size > megabytes * MEGABYTE) {
      this.board.send(/** @satisfies {BoardEvents} */ ({ oversize: megabytes }));
    } else {
      const failure = /** @satisfies {BoardEvents} */ ({ upload_failed: true });
      handToUploader(carrier, file, () => this.board.send(failure));
      this.board.root.toggleAttribute("data-busy", true);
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
