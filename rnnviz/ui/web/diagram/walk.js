// The order in which a diagram steps through a network's states.
import { cellKey } from "./network_data.js";

export class Walk {
  /** @param {Position[]} cells in the order of the walk */
  constructor(cells) {
    this.cells = cells;
    this.ranks = new Map(cells.map((cell, rank) => [cellKey(cell), rank]));
  }

  /** @param {Position} cell @returns {number} its place from 0, or −1 if it is not on the way */
  rankOf(cell) {
    return this.ranks.get(cellKey(cell)) ?? -1;
  }
}

/**
 * As the network computes them: layer by layer, left to right, then right to left.
 * @param {DrawnNetwork} network
 * @returns {Position[]}
 */
export function forwardOrder({ layers, directions, steps }) {
  const cells = [];
  for (let layer = 0; layer < layers; layer++) {
    for (let direction = 0; direction < directions; direction++) {
      for (let done = 0; done < steps; done++) {
        cells.push({ layer, direction, step: direction === 1 ? steps - 1 - done : done });
      }
    }
  }
  return cells;
}
