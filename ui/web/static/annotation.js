// What one browser tab knows of a corpus: a page of its sentences, the open one, and the steps that can be undone.

import { request } from "./page.js";

export const PAGE = 10;
const MOST_UNDONE = 200;

export class Annotation {
  filter = { state: "waiting", words: "", code: "" };
  offset = 0;
  listing = { types: [], items: [], total: 0, counts: {}, busy: [] };
  sentence = null;
  // Not randomUUID, which plain HTTP lacks.
  holder = crypto.getRandomValues(new Uint32Array(2)).join("");
  steps = [];

  constructor(corpus) {
    this.corpus = corpus;
    const { holder = this.holder, steps = [] } = JSON.parse(sessionStorage.getItem(`corpus ${corpus}`)) ?? {};
    Object.assign(this, { holder, steps });
    addEventListener("pagehide", () => {
      const kept = { holder, steps: this.steps.slice(-MOST_UNDONE) };
      sessionStorage.setItem(`corpus ${corpus}`, JSON.stringify(kept));
    });
  }

  async #call(method, path, query = {}, body) {
    const given = Object.entries({ ...query, holder: this.holder }).filter(([, value]) => value !== "");
    const address = `/api/corpora/${this.corpus}/sentences${path}?${new URLSearchParams(given)}`;
    const headers = { "Content-Type": "application/json" };
    return (await request(address, { method, headers, body: JSON.stringify(body) })).json();
  }

  async list() {
    this.listing = await this.#call("GET", "", { ...this.filter, offset: this.offset, limit: PAGE });
    const { items, types } = this.listing;
    if (this.filter.code && !types.some(({ code }) => String(code) === this.filter.code)) this.filter.code = "";
    else if (items.length || !this.offset) return;
    // The type or the page has gone.
    this.offset = 0;
    await this.list();
  }

  async find(changes) {
    Object.assign(this.filter, changes);
    this.offset = 0;
    await this.list();
    await this.openFrom(0);
  }

  async turn(pages) {
    this.offset = Math.max(this.offset + pages * PAGE, 0);
    await this.list();
  }

  async reload() {
    await this.list();
    if (!this.sentence) return this.openFrom(0);
    // An import may have replaced it.
    await this.open(this.sentence.id).catch(() => this.openFrom(0));
  }

  async open(id) {
    this.sentence = id ? await this.#call("POST", `/${id}/open`) : null;
    this.#listAsItIs();
  }

  // Opens the first sentence from that row on, passing over those that others have open.
  async openFrom(row) {
    if (row >= this.listing.items.length && this.offset + PAGE < this.listing.total) {
      this.offset += PAGE;
      await this.list();
      row = 0;
    }
    const { items, busy } = this.listing;
    const ids = [...items.slice(row), ...items.slice(0, row)].map((item) => item.id);
    await this.open(ids.find((id) => !busy.includes(id)) ?? ids[0]);
  }

  // Goes on from the open sentence, which may have left the list.
  async advance() {
    const row = () => this.listing.items.findIndex((item) => item.id === this.sentence.id);
    const was = row();
    await this.list();
    await this.openFrom(row() < 0 ? Math.max(was, 0) : row() + 1);
  }

  // Shows the change at once, and takes it back if it cannot be saved. Labels of null leave the pre-labels.
  async change(state, labels, show) {
    const before = this.sentence;
    if (labels) this.sentence = { ...before, labels };
    show();
    try {
      await this.#save(before.id, before.version, state, labels);
    } catch (error) {
      this.sentence = before;
      throw error;
    }
    const { id, version } = this.sentence;
    this.steps.push({ id, from: before.version, version, state: before.state, labels: before.edited ? before.labels : null });
  }

  // A step carries the version that it made, so undoing it never overwrites another person's later work.
  async undo() {
    const step = this.steps.at(-1);
    try {
      await this.#save(step.id, step.version, step.state, step.labels);
    } catch (error) {
      if ([400, 409].includes(error.status)) {
        this.steps = this.steps.filter(({ id }) => id !== step.id);
        await this.open(step.id);
      }
      throw error;
    }
    this.steps.pop();
    const earlier = this.steps.findLast(({ id }) => id === step.id);
    if (earlier?.version === step.from) earlier.version = this.sentence.version;
    await this.list();
  }

  async #save(id, version, state, labels) {
    this.sentence = await this.#call("PUT", `/${id}`, {}, { version, state, labels });
    this.#listAsItIs();
  }

  #listAsItIs() {
    this.listing.items = this.listing.items.map((item) => (item.id === this.sentence?.id ? this.sentence : item));
  }
}
