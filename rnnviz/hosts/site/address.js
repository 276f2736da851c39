// The site's link in the address bar, and its entries in the history, by the rules of ui/trail.py.
import { nearest } from "./chapter.js";

/**
 * @typedef {object} LinkKeys
 * @property {number} version
 * @property {Patch} defaults
 * @property {Record<string, unknown[]>} stops the values that the site has
 * @property {string[]} selection a change of these alone makes no new entry
 */

const WRITE_MS = 350; // between changes of one entry. Safari throws after 100 in 30 seconds.

export class Address {
  /** @type {Patch | undefined} of the present entry, once it has been shown */
  link;
  /** @type {unknown} that made the present entry */
  gesture;
  timer = 0;

  /** @param {LinkKeys} keys */
  constructor(keys) {
    this.keys = keys;
    addEventListener("beforeunload", () => this.flush());
  }

  get isUpToDate() {
    return this.link !== undefined && location.href === this.of(this.link);
  }

  /** The link that the browser has come to, and the keys whose values the site lacks. */
  read() {
    clearTimeout(this.timer);
    this.timer = 0;
    this.link = undefined;
    const { defaults, stops } = this.keys;
    const link = { ...defaults };
    /** @type {string[]} */
    const lacking = [];
    for (const [key, text] of new URLSearchParams(location.search)) {
      if (!Object.hasOwn(defaults, key)) continue;
      const isNumber = typeof defaults[key] === "number" && text.trim() !== "";
      const value = isNumber ? Number(text) : text;
      if (stops[key].includes(value)) {
        link[key] = value;
        continue;
      }
      lacking.push(key);
      if (Number.isFinite(value)) link[key] = nearest(stops[key], value);
    }
    return { link, lacking };
  }

  /** @param {Patch} link */
  of(link) {
    const query = new URLSearchParams({ v: String(this.keys.version) });
    for (const [key, usual] of Object.entries(this.keys.defaults)) {
      if (link[key] !== usual) query.set(key, String(link[key]));
    }
    return new URL(`?${query}`, location.href).href;
  }

  /** @param {Patch} link that is now shown @param {unknown} gesture */
  record(link, gesture) {
    if (this.isNewStep(link, gesture)) {
      this.flush();
      history.pushState(null, "", this.of(link));
      this.gesture = gesture;
    }
    const arrives = this.link === undefined;
    this.link = link;
    if (arrives) {
      this.gesture = undefined;
      this.flush();
    } else {
      this.timer ||= setTimeout(() => this.flush(), WRITE_MS);
    }
  }

  /** @param {Patch} link @param {unknown} gesture */
  isNewStep(link, gesture) {
    const last = this.link;
    const isEmbedded = window !== top; // Back belongs to the page around the embed
    if (!last || isEmbedded || (gesture !== undefined && gesture === this.gesture)) return false;
    const changed = Object.keys(link).filter((key) => link[key] !== last[key]);
    return changed.some((key) => !this.keys.selection.includes(key));
  }

  flush() {
    clearTimeout(this.timer);
    this.timer = 0;
    if (this.link && !this.isUpToDate) history.replaceState(null, "", this.of(this.link));
  }
}
