// <rv-diagram>: the network's toolbar, legend and keys, and the walk through it in the order of computation.
import { el, patch, unpack } from "./dom.js";
import { geometry, picture, symbol } from "./picture.js";

const PLAY_MS = 750;
const SETTLE_MS = 120; // the server hears of a step once the hand has paused

const format = (value) => {
  const fixed = Math.abs(value) >= 5e-5 && Math.abs(value) < 1e6;
  return (value === 0 ? "0" : fixed ? value.toFixed(4) : value.toExponential(2)).replaceAll("-", "−");
};

class Diagram extends HTMLElement {
  connectedCallback() {
    this.watcher = new ResizeObserver(([{ contentRect }]) => {
      if (contentRect.width === this.width) return;
      this.width = contentRect.width;
      this.shown = undefined;
      this.select();
    });
    this.watcher.observe(this);
    this.onKey = (event) => this.key(event);
    document.addEventListener("keydown", this.onKey);
    this.addEventListener("scroll", this, true);
    this.onclick = (event) => this.click(event);
  }

  disconnectedCallback() {
    this.watcher.disconnect();
    document.removeEventListener("keydown", this.onKey);
    clearInterval(this.player);
  }

  // Only the columns in sight are drawn, so scrolling draws again.
  handleEvent(event) {
    if (!event.target.matches(".stage") || event.target.scrollLeft === this.left) return;
    this.left = event.target.scrollLeft;
    this.render();
  }

  draw(board) {
    const spec = this.given.spec;
    const [shades, numbers, inputs] = [spec.shades, spec.numbers, spec.inputs].map(unpack);
    const [layers, directions, steps, hidden] = shades.shape;
    if (String(shades.shape) !== String(this.net?.shades.shape)) [this.shown, this.walking] = [undefined, false];
    this.board = board;
    this.net = { ...spec, shades, numbers, inputs, layers, directions, steps, hidden };
  }

  get at() {
    const { step, layer, dir } = this.board.state;
    const { steps, layers, directions } = this.net;
    const direction = dir === "backward" && directions > 1 ? 1 : 0;
    return { step: Math.min(step, steps) - 1, layer: Math.min(layer, layers) - 1, direction };
  }

  // Layer by layer: left to right, then right to left.
  rank({ layer, direction, step }) {
    const { steps, directions } = this.net;
    return (layer * directions + direction) * steps + (direction ? steps - 1 - step : step);
  }

  go({ layer, direction, step }) {
    this.board.set({ step: step + 1, layer: layer + 1, dir: direction ? "backward" : "forward" }, SETTLE_MS);
  }

  walk(by) {
    const { steps, directions, layers } = this.net;
    const total = steps * directions * layers;
    const rank = (this.rank(this.at) + by + total) % total;
    const [pass, along] = [Math.floor(rank / steps), rank % steps];
    const direction = pass % directions;
    this.walking = true;
    if (rank === total - 1) this.pause();
    this.go({ layer: Math.floor(pass / directions), direction, step: direction ? steps - 1 - along : along });
  }

  pause() {
    this.player = clearInterval(this.player);
  }

  act(action) {
    const [playing, toStart] = [this.player, -this.rank(this.at)];
    const atRest = !this.walking && this.at.step === this.net.steps - 1 && this.at.layer === this.net.layers - 1 && !this.at.direction;
    this.pause();
    if (action === "play" && playing) this.render();
    else if (action === "play") {
      this.player = setInterval(() => this.walk(1), PLAY_MS);
      this.walk(this.walking ? 1 : toStart);
    } else if (action === "next") this.walk(atRest ? toStart : 1);
    else if (action === "previous") this.walk(-1);
    else {
      const { directions, layers } = this.net;
      const wanted = this.at.layer * directions + this.at.direction + (action === "up" ? 1 : -1);
      const pass = Math.max(0, Math.min(wanted, layers * directions - 1));
      this.walking = false;
      this.go({ ...this.at, layer: Math.floor(pass / directions), direction: pass % directions });
    }
  }

  click(event) {
    const { act, cell } = event.target.closest("button")?.dataset ?? {};
    if (act) this.act(act);
    if (!cell) return;
    const [layer, direction, step] = cell.split(",").map(Number);
    this.pause();
    this.walking = false;
    this.querySelector(".stage").focus({ preventScroll: true });
    this.go({ layer, direction, step });
  }

  key(event) {
    const inside = this.contains(event.target);
    const idle = event.target.contains(this) && document.querySelector("rv-diagram") === this;
    const actions = { ArrowRight: "next", ArrowLeft: "previous" };
    if (inside && event.target.localName !== "button") {
      Object.assign(actions, { ArrowUp: "up", ArrowDown: "down", " ": "play" });
    }
    if (!(inside || idle) || !actions[event.key] || event.altKey || event.metaKey || event.ctrlKey) return;
    event.preventDefault();
    this.act(actions[event.key]);
  }

  select() {
    if (!this.net) return;
    this.width ||= this.clientWidth;
    const folded = !this.net.brief && Number(this.board.state.fold) === 1;
    this.layout = geometry(this.net, this.width, folded);
    const where = `${this.at.step} ${folded}`;
    if (where !== this.shown) this.left = this.layout.scrollFor(this.at.step, this.left ?? 0);
    this.render();
    if (where !== this.shown) this.querySelector(".stage").scrollLeft = this.left;
    this.shown = where;
  }

  render() {
    const { net, at, layout } = this;
    const { words } = net;
    const done = (place) => !this.walking || this.rank(place) <= this.rank(at);
    const control = (act, sign, label) =>
      el("button", { type: "button", class: "plain", "data-act": act, "aria-label": label, title: label }, sign);
    const fold = (value, label) =>
      el("button", { type: "button", set: { fold: value }, "aria-pressed": layout.folded === !!value }, label);
    const key = (role, label) => el("span", {}, el("b", { class: `key ${role}` }), label);
    const [, , steps, printed] = net.numbers.shape;
    const start = ((at.layer * net.directions + at.direction) * steps + at.step) * printed;
    const values = Array.from(net.numbers.values.subarray(start, start + printed), format);
    patch(this, [
      el("div", { class: "row" },
        el("div", { class: "player" },
          control("previous", "‹", words.previous),
          control("play", this.player ? words.pause : words.play, this.player ? words.pause : words.play),
          control("next", "›", words.next),
        ),
        !net.brief && el("div", { class: "segments end" }, fold(0, words.unrolled), fold(1, words.folded)),
      ),
      el("div", { class: "stage", tabindex: 0, role: "group", "aria-label": words.label },
        picture(net, layout, { at, done, left: this.left ?? 0, colours: this.board.colours }),
      ),
      el("p", { class: "readout", "aria-live": "polite" },
        symbol(net, at), ` = [${values.join(", ")}${net.hidden > printed ? ", …" : ""}]`,
      ),
      el("p", { class: "legend" },
        key("input", words.from_input),
        net.recurrent && key("forward", net.directions > 1 ? words.forward : words.memory),
        net.recurrent && net.directions > 1 && key("backward", words.backward),
        el("span", {}, `${words.value} −${net.limit}`, el("b", { class: "ramp" }), net.limit, net.log && words.log),
      ),
      !net.brief && !net.results && el("p", { class: "note" }, layout.folded ? words.folded_note : words.unrolled_note,
        net.directions > 1 && words.pair_note, net.cell === "lstm" && words.lstm_note),
    ].filter(Boolean));
  }
}

customElements.define("rv-diagram", Diagram);
