// Marks two steps that read the same token: a band behind each, and a bracket at either end.

/** @param {ChainRow[]} rows @returns {ChainRow[]} with room above and below for the marks */
export function withRepeatRows(rows) {
  return [
    { id: "above", height: 30 },
    { id: "top", height: 4 },
    ...rows,
    { id: "foot", height: 6 },
    { id: "below", height: 30 },
  ];
}

/** @param {Repeat} repeat @param {number} pitch @returns {ChainNode[]} */
export function repeatBands({ steps }, pitch) {
  const look = { classes: "band", wash: "ink", round: 12, behind: true };
  const width = Math.min(pitch - 6, 116);
  return steps.map((step) => ({ at: ["top..foot", step], width, ...look }));
}

/**
 * @param {Repeat} repeat
 * @param {boolean} recurrent
 * @returns {{ above: ChainArrow, below: ChainArrow }}
 */
export function repeatBrackets({ steps: [one, other], above, below }, recurrent) {
  /** @param {string} row @returns {ChainArrow} */
  const bracket = (row) => {
    const line = { classes: `bracket ${row}`, width: 2, bold: true };
    return { start: [row, one], end: [row, other], route: "bracket", ...line };
  };
  return {
    above: { ...bracket("above"), text: above, role: recurrent ? "forward" : "ink" },
    below: { ...bracket("below"), text: below, role: "input", shift: 1 },
  };
}
