// Plays a diagram's `Motion`, for as long as its walk rests on the state that is being computed.
import { durationOf, Motion } from "./motion.js";
import { cellKey } from "./network_data.js";

/** @import { Diagram } from "./diagram.js" */

export class Animator {
  /** @type {{ cell: Position, began: number } | undefined} */
  current;

  /** @param {Diagram} diagram */
  constructor(diagram) {
    this.diagram = diagram;
  }

  get isPossible() {
    const wantsStillness = matchMedia("(prefers-reduced-motion: reduce)").matches;
    return this.diagram.network.sums !== null && !wantsStillness;
  }

  /** @returns {boolean} */
  get isRunning() {
    const { current, diagram } = this;
    if (!current || !diagram.walking) return false;
    return cellKey(current.cell) === cellKey(diagram.selected);
  }

  /** @param {Position} cell which is about to be selected */
  start(cell) {
    if (!this.isPossible) return;
    const { diagram } = this;
    const own = { cell, began: performance.now() };
    this.current = own;
    /** @param {number} now */
    const frame = (now) => {
      if (this.current && this.current !== own) return; // the next one has begun
      const time = now - own.began;
      const goesOn = diagram.isConnected && this.isRunning && this.isPossible;
      if (goesOn && time < durationOf(diagram.network)) requestAnimationFrame(frame);
      else this.stop();
      this.show(time);
      if (!this.current && diagram.isConnected) diagram.render();
    };
    requestAnimationFrame(frame);
  }

  /** The next frame clears the picture. */
  stop() {
    this.current = undefined;
  }

  /** @param {number} time in milliseconds */
  show(time) {
    const { chains, drawings } = this.diagram;
    chains.forEach((chain, index) => {
      const { grid, colours } = chain;
      const motion = this.current && grid && new Motion(drawings[index], grid, colours);
      chain.showPassing(motion?.at(time));
    });
  }
}
