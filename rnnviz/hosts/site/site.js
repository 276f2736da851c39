// The board of the static site. It keeps the link and the guesses, and shows the computed page that
// they lead to. build.py makes its data.
import "../../topics/figures.js";
import { Board } from "../../ui/web/board.js";
import { documentData, el, patch } from "../../ui/web/dom.js";
import { Address } from "./address.js";
import { bodyOf, fetchChapter, nearestPage } from "./chapter.js";

/** @import { StoredChapter, StoredPage } from "./chapter.js" */

/**
 * @typedef {object} Wish what the visitor has asked for
 * @property {Patch} link
 * @property {boolean} [reveals] whether the figure is to show the answer, if there is a guess
 * @property {string[]} [lacking] keys of the address whose values the site lacks
 * @property {unknown} [gesture]
 */

const GUESSES_ENTRY = "rnnviz guesses";

const site = documentData();
/** @type {string[]} a link's other keys belong to its chapter's figure */
const PAGE_KEYS = site.pageKeys;
const root = /** @type {HTMLElement} */ (document.querySelector("main"));
const board = new Board(root, change, site.plotly);
const address = new Address(site);
const trouble = Object.assign(document.createElement("aside"), { role: "alert" });
const guesses = readGuesses();

/** @type {Wish} */
let wish = address.read();
/** @type {{ wish: Wish, chapter: StoredChapter, page: StoredPage } | undefined} */
let shown;
/** @type {Wish | undefined} what could not be fetched */
let failed;

/** As the actions of pages/lesson/page.py. @param {Patch} sent */
function change(sent) {
  const turns = "chapter" in sent || "answered" in sent;
  // Until another chapter has come, the old one's figure and question are no longer the link's.
  const isLeaving = wish.link.chapter !== shown?.wish.link.chapter;
  if (isLeaving && !turns && !PAGE_KEYS.some((key) => key in sent)) return;
  const link = turns ? withKeys(site.defaults, wish.link, PAGE_KEYS) : { ...wish.link };
  for (const [key, value] of Object.entries(sent)) {
    if (key in link) link[key] = typeof link[key] === "number" ? Number(value) : value;
  }
  if ("guess" in sent) keepGuess(link, Number(sent.guess));
  if ("answered" in sent) keepGuess(link, sent.answered ? site.justShown : 0);
  const reveals = turns || "guess" in sent || wish.reveals;
  grant({ link, reveals, gesture: sent.gesture });
}

/** @param {Wish} asked */
async function grant(asked) {
  wish = asked;
  root.toggleAttribute("data-busy", true);
  const url = site.chapters[language(asked.link)][Number(asked.link.chapter)];
  const chapter = await fetchChapter(url).catch(() => undefined);
  if (asked !== wish) return; // a later one has overtaken it
  root.toggleAttribute("data-busy", false);
  if (!chapter) {
    reportFailure(asked);
    wish = shown?.wish ?? asked;
    show(); // which takes back what the controls showed at once
    return;
  }
  let page = nearestPage(chapter, asked.link);
  if (asked.reveals && guessOf(asked.link)) {
    page = nearestPage(chapter, { ...page.state, ...page.reveal });
  }
  const opening = withKeys(site.defaults, asked.link, PAGE_KEYS);
  const lacking = asked.lacking?.filter((key) => [...PAGE_KEYS, ...chapter.keys].includes(key));
  wish = { link: withKeys(opening, page.state, chapter.keys), lacking };
  shown = { wish, chapter, page };
  failed = undefined;
  trouble.remove();
  address.record(wish.link, asked.gesture);
  show();
}

function show() {
  if (!shown) return;
  const { chapter, page } = shown;
  const { link, lacking = [] } = shown.wish;
  const lang = language(link);
  const words = site.words[lang];
  const guess = guessOf(link);
  const [navigation, ...rest] = bodyOf(chapter, page, guess, address.of(link));
  const notices = lacking.map((key) => {
    return el("p", { class: "notice", role: "alert" }, words["site.nearest"].replace("{key}", key));
  });
  document.title = `${words["page.lesson"]} · rnnviz`;
  board.show({
    body: [navigation, ...notices, ...rest],
    state: { ...page.state, present: link.present, guess, answered: guess ? 1 : 0 },
    lang,
    colours: site.colours,
    scroll_key: String(link.chapter),
  });
}

/** @param {Wish} asked */
function reportFailure(asked) {
  failed = asked;
  const words = site.words[language(asked.link)];
  const retry = el("button", { type: "button" }, words["site.retry"]);
  const isFromDisk = location.protocol === "file:";
  patch(trouble, isFromDisk ? [words["site.from_disk"]] : [words["site.failed"], retry]);
  document.body.append(trouble);
}

function tryAgain() {
  if (failed) grant(failed);
}

/** @param {Patch} link @param {Patch} source @param {string[]} keys to take from the source */
function withKeys(link, source, keys) {
  return { ...link, ...Object.fromEntries(keys.map((key) => [key, source[key]])) };
}

/** @param {Patch} link */
function language(link) {
  const lang = String(link.lang || navigator.language.slice(0, 2).toLowerCase());
  return lang in site.words ? lang : "en";
}

// The guesses, as `Guesses` in pages/lesson/page.py has them

/** @param {Patch} link */
function guessName(link) {
  return link.present ? `class ${link.chapter}` : String(link.chapter);
}

/** @param {Patch} link @returns {number} 0 if there is none */
function guessOf(link) {
  return Number(guesses[guessName(link)]) || 0;
}

/** @param {Patch} link @param {number} option */
function keepGuess(link, option) {
  guesses[guessName(link)] = String(option);
  try {
    sessionStorage.setItem(GUESSES_ENTRY, JSON.stringify(guesses));
  } catch {
    // A browser may deny its storage to an embed. The guesses then last until a reload.
  }
}

/** @returns {Record<string, string>} */
function readGuesses() {
  try {
    return { ...JSON.parse(sessionStorage.getItem(GUESSES_ENTRY) ?? "{}") };
  } catch {
    return {};
  }
}

addEventListener("popstate", () => {
  board.stopPlaying();
  const entry = address.read();
  if (shown) entry.link.lang = shown.wish.link.lang; // the language stays
  grant(entry);
});
addEventListener("online", tryAgain);
trouble.addEventListener("click", (event) => {
  if (event.target instanceof HTMLButtonElement) tryAgain();
});
root.addEventListener("plotly-missing", () => reportFailure(wish));
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", show);
Object.assign(root, { address }); // tests wait for it
grant(wish);
