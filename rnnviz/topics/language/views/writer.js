// <rv-writer>: a text that appears token by token. The server sends all of it at once, with the
// bars of every token, so that Step and Play wait for nothing.

import { defineFigure, flatten, patch, unpack } from "../../../ui/web/dom.js";
import { controlOf } from "../../../ui/web/inputs.js";
import { PlayingFigure, STEP_KEYS } from "../../../ui/web/playing_figure.js";
import { bars } from "./bars.js";
import { feedback } from "./feedback.js";
import { paper } from "./paper.js";

/** @import { Board } from "../../../ui/web/board.js" */
/** @import { Chain } from "../../../ui/web/diagram/chain.js" */

const SETTLE_MS = 400; // the server hears of a step once the hand has paused

export class Writer extends PlayingFigure {
  playedStep = 0; // while it plays. The link hears only of where it stops.
  playIsDue = false;

  connectedCallback() {
    super.connectedCallback();
    const { signal } = this.listening;
    this.addEventListener("click", (event) => this.onClick(event), { signal });
    document.addEventListener("keydown", (event) => this.onKey(event), { signal });
    document.addEventListener("input", (event) => this.onInput(event), { signal, capture: true });
  }

  get writing() {
    return /** @type {Writing} */ (this.drawn);
  }

  /** False from a change of the text until the server has sent the new one. */
  get isCurrent() {
    return this.drawn !== undefined && this.board.stateHas(this.writing.keys);
  }

  /** @returns {Cursor} */
  get cursor() {
    const { steps, resting } = this.writing;
    if (this.isPlaying) return { step: this.playedStep, written: this.playedStep };
    const step = Math.min(Number(this.board.state.step), steps);
    if (step === 0) return { step: resting, written: steps };
    return { step, written: Math.min(Math.max(Number(this.board.state.written), step), steps) };
  }

  /** @param {Board} board */
  draw(board) {
    const spec = /** @type {WriterSpec} */ (this.given.spec);
    if (JSON.stringify(spec.keys) !== JSON.stringify(this.drawn?.keys)) {
      this.pause();
      const wantsStill = matchMedia("(prefers-reduced-motion: reduce)").matches;
      if (Number(board.state.step) === 0 && !wantsStill) this.playIsDue = true;
    }
    /** @type {Writing | undefined} */
    this.drawn = unpackWriting(spec);
    this.drawnBy = board;
  }

  showSelection() {
    if (!this.isCurrent) return;
    if (this.playIsDue) this.play();
    if (!this.width) this.width = this.clientWidth;
    const { writing, cursor } = this;
    const playing = this.isPlaying;
    const text = paper(writing, cursor, playing);
    const picture = feedback(writing, cursor.step, this.width);
    this.toggleAttribute("data-playing", playing);
    this.dataset.step = String(cursor.step);
    patch(this, flatten([text, bars(writing, cursor.step, playing), picture]));
    /** @type {Chain} */ (this.lastElementChild).draw(this.board);
    this.scrollToCursor();
  }

  scrollToCursor() {
    const sheet = /** @type {HTMLElement} */ (this.querySelector(".manuscript"));
    const { offsetTop, offsetHeight } = /** @type {HTMLElement} */ (sheet.querySelector(".chosen"));
    const least = offsetTop + 2 * offsetHeight - sheet.clientHeight;
    sheet.scrollTop = Math.min(Math.max(sheet.scrollTop, least), offsetTop - offsetHeight);
  }

  // Moving the cursor

  /** @param {Cursor} cursor @returns {Patch} a whole text stays whole, whatever its next length */
  linkKeys({ step, written }) {
    if (written === this.writing.steps) return { step, written: this.writing.length };
    return { step, written: written > step ? written : 0 };
  }

  /** @param {number} step @param {number} written */
  moveTo(step, written) {
    if (step < 1 || step > this.writing.steps) return;
    this.board.set(this.linkKeys({ step, written: Math.max(step, written) }), SETTLE_MS);
  }

  /** From the cursor, or from the start once the cursor has come to rest. */
  play() {
    const { steps, resting, pace } = this.writing;
    this.playIsDue = false;
    this.pause();
    const { step, written } = this.cursor;
    this.playedStep = written === steps && step >= resting ? 1 : step;
    this.playTimer = setInterval(() => this.playNext(), pace);
  }

  playNext() {
    const { steps, resting } = this.writing;
    if (!this.isCurrent) return;
    if (this.playedStep < steps) {
      this.playedStep += 1;
    } else {
      this.pause();
      if (Number(this.board.state.step) > 0) this.moveTo(resting, steps);
    }
    this.showSelection();
  }

  /** The text before this step, and after the start. @param {number} step */
  textBefore(step) {
    const { tokens, start } = this.writing;
    return tokens.slice(start, start + step - 1).join("");
  }

  /**
   * At the text's growing end, the next choice follows. Within the text, the rest is written anew.
   * @param {string} token @param {Cursor} cursor
   */
  choose(token, { step, written }) {
    const moved =
      written > step ? this.linkKeys({ step, written }) : { step: step + 1, written: 0 };
    const last = Math.min(Number(moved.step), this.writing.length);
    this.board.set({ kept: this.textBefore(step) + token, ...moved, step: last });
  }

  /** @param {string} action */
  act(action) {
    const { step, written } = this.cursor;
    const wasPlaying = this.isPlaying;
    const { steps, resting } = this.writing;
    this.pause();
    if (action === "play" && wasPlaying) this.moveTo(step, written);
    else if (action === "play") this.play();
    else if (action === "next") this.moveTo(Math.min(step + 1, steps), written);
    else if (action === "previous") this.moveTo(Math.max(step - 1, 1), written);
    else if (action === "finish") this.moveTo(resting, steps);
    this.showSelection();
  }

  // Events

  /** @param {MouseEvent} event */
  onClick(event) {
    /** @type {HTMLElement | null} */
    const control = controlOf(event).closest("[data-act], [data-token], [data-place]");
    if (!control || !this.isCurrent) return;
    const { act, token, place } = control.dataset;
    if (act) {
      this.act(act);
      return;
    }
    const { cursor } = this;
    this.pause();
    if (token === undefined) this.moveTo(Number(place), cursor.written);
    else this.choose(token, cursor);
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const focused = controlOf(event);
    if (event.altKey || event.metaKey || event.ctrlKey || event.isComposing) return;
    if (event.key === "Enter" && focused.given?.bind === "text") {
      this.playIsDue = true;
      this.showSelection();
    }
    const takesKeys = this.contains(focused) || focused.contains(this);
    if (takesKeys && this.isCurrent && event.key in STEP_KEYS) {
      event.preventDefault();
      this.act(STEP_KEYS[event.key]);
    }
  }

  /**
   * A new temperature draws the whole text again. But while the visitor looks into one choice, the
   * text before it is held, so that the bars stay that choice's. The slider sends these keys along.
   * @param {Event} event
   */
  onInput(event) {
    if (controlOf(event).given?.bind !== "temperature" || !this.isCurrent) return;
    const { cursor } = this;
    const { steps, resting } = this.writing;
    const isFinished = cursor.written === steps && [resting, steps].includes(cursor.step);
    const held = { kept: this.textBefore(cursor.step), ...this.linkKeys(cursor) };
    Object.assign(this.board.state, isFinished || this.isPlaying ? { step: 0, written: 0 } : held);
    this.pause();
  }
}

/** @param {WriterSpec} spec @returns {Writing} */
function unpackWriting(spec) {
  return {
    ...spec,
    chances: unpack(spec.chances),
    probabilities: unpack(spec.probabilities),
    shades: unpack(spec.shades),
    steps: spec.candidates.length,
  };
}

defineFigure("rv-writer", Writer);
