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

/** @param {Repeat} repeat @param {boolean} recurrent @returns {ChainArrow[]} */
export function repeatBrackets({ steps: [one, other], above, below }, recurrent) {
  const looks = {
    above: { text: above, role: recurrent ? "forward" : "ink" },
    below: { text: below, role: "input", shift: 1 },
  };
  return Object.entries(looks).map(([row, look]) => {
    const line = { classes: `bracket ${row}`, width: 2, bold: true, ...look };
    return { start: [row, one], end: [row, other], route: "bracket", ...line };
  });
}
