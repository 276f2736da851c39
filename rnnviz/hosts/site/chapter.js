// A chapter's computed pages, from the file that chapters.py writes.

/** @typedef {[tag: string, attributes: Attributes, children: (number | string)[]]} StoredElement */
/**
 * @typedef {object} StoredPage
 * @property {number[]} body
 * @property {Record<number, number>} questions the question's card after each guess
 * @property {Patch} state
 * @property {Patch} reveal
 */
/**
 * @typedef {object} StoredChapter
 * @property {string[]} keys of the link, which its pages depend on
 * @property {Record<number, number>} examples the one that is shown for each `example` of a link
 * @property {StoredPage[]} pages
 * @property {StoredElement[]} elements
 */

const PATIENCE_MS = 60_000;

/** @type {Map<string, Promise<StoredChapter>>} */
const fetched = new Map();

/** One that failed is asked for again the next time. @param {string} url */
export function fetchChapter(url) {
  const chapter = fetched.get(url) ?? download(url);
  fetched.set(url, chapter);
  chapter.catch(() => fetched.delete(url));
  return chapter;
}

/** @param {string} url @returns {Promise<StoredChapter>} */
async function download(url) {
  const response = await fetch(url, { signal: AbortSignal.timeout(PATIENCE_MS) });
  if (!response.ok) throw new Error(`${url}: ${response.status}`);
  return response.json();
}

/**
 * The number that is closest to a value. Of names, it is the same one, or else the first.
 * @param {unknown[]} values
 * @param {unknown} wanted
 */
export function nearest(values, wanted) {
  if (values.includes(wanted)) return wanted;
  const distance = (/** @type {unknown} */ value) => Math.abs(Number(value) - Number(wanted));
  return values.reduce((best, value) => (distance(value) < distance(best) ? value : best));
}

/** @param {StoredChapter} chapter @param {Patch} link */
export function nearestPage({ keys, examples, pages }, link) {
  /** @type {Patch} */
  const wanted = { ...link, example: examples[Number(link.example)] };
  let left = pages;
  for (const key of keys) {
    const values = left.map((page) => page.state[key]);
    const value = nearest(values, wanted[key]);
    left = left.filter((page) => page.state[key] === value);
  }
  return left[0];
}

/**
 * A page's elements, as the board takes them.
 * @param {StoredChapter} chapter
 * @param {StoredPage} page
 * @param {number} guess
 * @param {string} address for the button that copies it
 * @returns {Child[]}
 */
export function bodyOf({ elements }, page, guess, address) {
  /** @param {number | string} part @returns {Child} */
  function unfolded(part) {
    if (typeof part === "string") return part;
    const isQuestion = elements[part][1].slide === "question";
    const [tag, attributes, children] = elements[(isQuestion && page.questions[guess]) || part];
    const given = "copy" in attributes ? { ...attributes, copy: address } : attributes;
    return { 0: tag, 1: given, 2: children.map(unfolded) };
  }
  return page.body.map(unfolded);
}
