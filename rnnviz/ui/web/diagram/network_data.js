// A network as Python sends it, made ready to draw, and the names of its rows and cells.
import { unpack } from "../dom.js";
import { pitchForTexts } from "./layout.js";

export const DIRECTIONS = ["forward", "backward"];

export const TAG_SIZE = 14;
export const GLOSS_SIZE = 13;
const TOKEN_SIZE = 20;
const WORD_SIZE = 17;

/** @param {DiagramSpec} spec @returns {DrawnNetwork} */
export function unpackNetwork(spec) {
  const shades = unpack(spec.shades);
  const numbers = unpack(spec.numbers);
  const inputs = unpack(spec.inputs);
  const terms = spec.sums && unpack(spec.sums.terms);
  const [layers, directions, steps] = shades.shape;
  const recurrent = spec.carries.length > 0;
  const sizes = { layers, directions, steps, ...lettering(spec) };
  return { ...spec, ...sizes, shades, numbers, inputs, terms, recurrent };
}

/** @param {DiagramSpec} spec the size of its tokens, and the room that they and its tags need */
function lettering({ tokens, tags, glosses }) {
  const tokenSize = tokens.every((token) => token.length <= 2) ? TOKEN_SIZE : WORD_SIZE;
  const textPitch = pitchForTexts([
    ...tokens.map((text) => ({ text, size: tokenSize })),
    ...(tags ?? []).map((text) => ({ text, size: TAG_SIZE })),
    ...(glosses ?? []).map((text) => ({ text, size: 0.9 * GLOSS_SIZE })),
  ]);
  return { tokenSize, textPitch };
}

/** @param {{ layer: number, direction: number }} pass */
export function rowId({ layer, direction }) {
  return `${DIRECTIONS[direction]} ${layer}`;
}

/** @param {Position} position @returns {string} the `data-cell` of what selects it */
export function cellKey({ layer, direction, step }) {
  return `${layer},${direction},${step}`;
}
