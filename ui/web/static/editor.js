// The annotation editor: the mouse and the keys. Changes are made in order, and each is saved at once.

import { Annotation } from "./annotation.js";
import { drawEditor } from "./editor_view.js";
import { overlaps, same, selectedIn } from "./labels.js";
import { notify } from "./page.js";

const KEYS = { Enter: "confirm", Delete: "unlabel", Backspace: "unlabel", s: "skip", S: "skip" };
const MOVES = { ArrowLeft: -1, ArrowRight: 1 };

export function start(element) {
  const corpus = new URLSearchParams(location.search).get("corpus");
  if (corpus) new Editor(element, new Annotation(corpus)).listen();
}

class Editor {
  // Where the chosen label starts, and the type that a new one gets.
  chosen = null;
  code = null;
  #failures = 0;
  #queue = Promise.resolve();

  constructor(element, annotation) {
    Object.assign(this, { element, annotation });
  }

  part = (name) => this.element.querySelector(`[data-part="${name}"]`);
  show = () => drawEditor(this);

  get label() {
    return this.annotation.sentence?.labels.find(([start]) => start === this.chosen);
  }

  get type() {
    const { types } = this.annotation.listing;
    return types.find(({ code }) => code === (this.label?.[2] ?? this.code)) ?? types[0];
  }

  listen() {
    const { element } = this;
    let selecting = false;
    // The text may be left during a drag, so the whole page hears its end.
    element.addEventListener("mousedown", (event) => {
      selecting = event.button === 0 && this.part("text").contains(event.target);
      // A pressed button would take the keys, and drop a selection made by touch.
      if (event.target.closest("button")) event.preventDefault();
    });
    document.addEventListener("mouseup", ({ target }) => {
      if (selecting && !this.#labelSelection()) this.#choose(target);
      selecting = false;
    });
    this.part("text").addEventListener("contextmenu", (event) => {
      if (!event.target.closest("mark") || event.pointerType === "touch") return;
      event.preventDefault();
      this.#choose(event.target);
      this.#press("unlabel");
    });
    element.addEventListener("click", ({ target }) => {
      const button = target.closest("[data-do]");
      if (!button) return;
      if (document.activeElement !== button) document.activeElement.blur();
      this.#press(button.dataset.do, button.dataset);
    });
    const search = ({ target, isComposing }) => {
      // After a choice, the keys go back to the editor.
      if (target.matches("select")) target.blur();
      if (!isComposing) this.#press("search", { [target.dataset.part]: target.value });
    };
    for (const name of ["input", "compositionend"]) element.addEventListener(name, search);
    document.addEventListener("keydown", (event) => this.#key(event));
    document.addEventListener("railqa:settled", () => this.#press("refresh"));
    addEventListener("beforeunload", (event) => this.part("saving").ariaBusy === "true" && event.preventDefault());
    new ResizeObserver(() => {
      const shown = Boolean(element.offsetParent);
      if (shown && !this.shown) this.#press("reload");
      this.shown = shown;
    }).observe(element);
  }

  #key(event) {
    const { key, target } = event;
    const isOwn = target.closest(`input, textarea, select${key === "Enter" ? ", a, button:not([role=tab])" : ""}`);
    if (isOwn || !this.element.offsetParent || event.altKey) return;
    const { code } = this.annotation.listing.types[(Number(key) + 9) % 10] ?? {};
    if (event.ctrlKey || event.metaKey) {
      if (key.toLowerCase() !== "z" || event.shiftKey) return;
      this.#press("undo");
    } else if (key in MOVES) this.#press("move", { by: MOVES[key] });
    else if (/^\d$/.test(key) && code !== undefined) this.#press("type", { code });
    else if (key === "Escape") this.#choose(this.element);
    else if (key in KEYS && !event.repeat) this.#press(KEYS[key]);
    else return;
    event.preventDefault();
  }

  #choose(target) {
    const start = target.closest?.("[data-part=text] mark")?.dataset.start;
    this.#press("choose", { start: start ? Number(start) : null });
  }

  #labelSelection(code) {
    const range = selectedIn(this.part("text"));
    getSelection().removeAllRanges();
    if (range) this.#press("label", { range, code });
    return Boolean(range);
  }

  // An edit is dropped if, by its turn, the sentence that it was meant for has gone or could not be saved.
  #press(name, data = {}) {
    if (name === "type" && this.#labelSelection(Number(data.code))) return;
    const [id, failures] = [this.annotation.sentence?.id, this.#failures];
    const isCurrent = () => id && id === this.annotation.sentence?.id && failures === this.#failures;
    this.#queue = this.#queue.then(async () => {
      const shown = this.annotation.sentence?.id;
      try {
        if (name in this.#browsing) await this.#browsing[name](data);
        else if (isCurrent()) await this.#editing[name](this.annotation.sentence, data);
      } catch (error) {
        this.#failures++;
        notify(error.message, true);
        await this.annotation.reload().catch(() => {});
      }
      if (shown !== this.annotation.sentence?.id) this.chosen = null;
      this.show();
    });
  }

  async #saving(save) {
    const status = Object.assign(this.part("saving"), { textContent: "正在保存…", ariaBusy: "true", className: "" });
    try {
      await save();
      status.textContent = "已保存";
      document.querySelector("#notice.failed")?.remove();
    } catch (error) {
      Object.assign(status, { textContent: "没有保存", className: "bad" });
      throw error;
    } finally {
      status.ariaBusy = "false";
    }
  }

  #change(state, labels) {
    return this.#saving(() => this.annotation.change(state, labels, this.show));
  }

  async #relabel(labels) {
    const { state, labels: before } = this.annotation.sentence;
    labels.sort((one, other) => one[0] - other[0]);
    if (!same(labels, before)) await this.#change(state, labels);
  }

  async #leave(state) {
    const { labels, edited, state: before } = this.annotation.sentence;
    const kept = edited || state === "confirmed" ? labels : null;
    if (state !== before) await this.#change(state, kept);
    await this.annotation.advance();
    document.dispatchEvent(new Event("railqa:saved"));
  }

  #editing = {
    choose: (_, { start }) => (this.chosen = start),
    move: ({ labels }, { by }) => {
      const starts = (by > 0 ? labels : [...labels].reverse()).map(([start]) => start);
      this.chosen = starts.find((start) => this.chosen !== null && (start - this.chosen) * by > 0) ?? starts[0] ?? null;
    },
    // Selecting over one label moves its ends, so it keeps its type.
    label: ({ labels }, { range, code }) => {
      if (!this.type) throw new Error("这个语料库还没有类型。请先在“设置”里添加。");
      const covered = labels.filter((label) => overlaps(label, range));
      this.code = code ?? (covered.length === 1 ? covered[0][2] : this.type.code);
      this.chosen = range[0];
      return this.#relabel([...labels.filter((label) => !covered.includes(label)), [...range, this.code]]);
    },
    type: ({ labels }, { code }) => {
      this.code = Number(code);
      return this.#relabel(labels.map((label) => (label === this.label ? [label[0], label[1], this.code] : label)));
    },
    unlabel: ({ labels }) => this.#relabel(labels.filter((label) => label !== this.label)),
    revert: ({ state, suggested }) => this.#change(state, state === "confirmed" ? suggested : null),
    confirm: () => this.#leave("confirmed"),
    skip: ({ state }) => this.#leave(state === "waiting" ? "skipped" : state),
    reopen: () => this.#leave("waiting"),
    discard: () => this.#leave("deleted"),
  };

  #browsing = {
    undo: async () => {
      if (!this.annotation.steps.length) return;
      await this.#saving(() => this.annotation.undo());
      document.dispatchEvent(new Event("railqa:saved"));
    },
    reload: () => this.annotation.reload(),
    // The open sentence is left alone, or Enter could confirm labels that nobody has seen.
    refresh: () => (this.annotation.sentence ? this.annotation.list() : this.annotation.reload()),
    list: ({ state }) => this.annotation.find({ state }),
    search: (filter) => this.annotation.find(filter),
    turn: ({ by }) => this.annotation.turn(Number(by)),
    open: async ({ id }) => {
      await this.annotation.open(id);
      scrollTo(0, 0);
    },
  };
}
