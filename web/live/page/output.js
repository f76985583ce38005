// What a cell shows: the events of kernel/outputs.py, as elements.
import { element } from "./dom.js";

const NOTEBOOK_ONLY = { matplotlib: "matplotlib", torch: "PyTorch", PIL: "Pillow", scipy: "SciPy" };

const text = (kind, ...parts) => element("pre", { className: `live-text live-${kind}`, tabIndex: 0 }, ...parts);
const note = (...parts) => element("p", { className: "live-aside" }, ...parts);

/** `backticks` in a check's message become code. The rest stays text. */
export const worded = (message) =>
  message.split(/`([^`]+)`/).map((words, i) => (i % 2 ? element("code", {}, words) : words));

export const clock = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;

export class Output {
  #fresh = false; // whether the next event replaces what is there
  #bars = new Map();
  #widgets = [];

  /** `cell` has linkTo(id) and widget(event), and its session has `clean`. */
  constructor(root, cell) {
    Object.assign(this, { root, cell, recorded: [...root.childNodes] });
  }

  /** The old output stays until there is a new one, and its room until the end, so that the page keeps still. */
  begin() {
    this.#fresh = true;
    this.root.style.minHeight = `${this.root.offsetHeight}px`;
  }

  end() {
    if (this.#fresh) this.#replace();
    this.root.style.minHeight = "";
  }

  /** The run showed nothing, and did not finish. Returns whether the old output is still there. */
  abandon() {
    const wasFresh = this.#fresh;
    this.#fresh = false;
    this.end();
    return wasFresh;
  }

  showRecorded() {
    this.#replace(...this.recorded);
  }

  #replace(...nodes) {
    this.#fresh = false;
    this.#bars.clear();
    for (const widget of this.#widgets.splice(0)) widget.stop();
    this.root.replaceChildren(...nodes);
  }

  loseWidgets(error) {
    for (const widget of this.#widgets) widget.lose(error);
  }

  add(event) {
    if (event.kind == "clear") {
      const bars = [...this.#bars].filter(() => !this.#fresh);
      this.root.style.minHeight = `${this.root.offsetHeight}px`;
      this.#replace(...bars.map(([, bar]) => bar));
      this.#bars = new Map(bars);
      return;
    }
    if (this.#fresh) this.#replace();
    switch (event.kind) {
      case "stdout":
      case "stderr":
      case "value":
        return this.#write(event);
      case "html": {
        const innerHTML = this.cell.session.clean(event.html);
        return this.root.append(element("div", { className: "live-html", tabIndex: 0, innerHTML }));
      }
      case "widget":
        this.#widgets.push(this.cell.widget(event));
        return this.root.append(this.#widgets.at(-1).root);
      case "progress":
        return this.#progress(event);
      case "claim":
        return this.root.append(note("This held for the book’s example, but not after your changes:", ...this.#lines(event)));
      case "error":
        return this.root.append(element("div", { className: "live-error", role: "alert" }, ...this.explain(event)));
      case "too much":
        return this.root.append(note("There was more output than the page will show."));
    }
  }

  #write({ kind, text: more }) {
    let box = this.root.lastElementChild;
    if (!box?.classList.contains(`live-${kind}`)) this.root.append((box = text(kind)));
    const follows = box.scrollTop + box.clientHeight >= box.scrollHeight - 4;
    // After a carriage return, a line is written over.
    box.textContent = (box.textContent + more).replace(/(^|\n)[^\n]*\r(?=[^\n])/g, "$1").replace(/\x1b\[[\d;]*[A-Za-z]/g, "");
    if (follows) box.scrollTop = box.scrollHeight;
  }

  #progress({ id, done, total, seconds, label, over }) {
    if (!this.#bars.has(id)) {
      const bar = element("label", { className: "live-progress" }, element("progress"), element("span"));
      this.root.append(bar);
      this.#bars.set(id, bar);
    }
    const [meter, words] = this.#bars.get(id).children;
    if (total > 0) meter.value = Math.min(done / total, 1);
    const left = total > done && done > 0 ? `, ${clock((seconds * (total - done)) / done)} left` : "";
    const numbers = [done, total].filter((number) => number != null).map((number) => number.toLocaleString("en"));
    words.textContent = `${label} ${numbers.join(" of ")}${left}`;
    if (over) meter.parentNode.remove();
  }

  #lines({ lines }) {
    return lines.map(({ cell, line, source }) => {
      const where = cell == this.cell.id ? [`Line ${line}`] : [`Line ${line} of `, this.cell.linkTo(cell)];
      return element("span", { className: "live-line" }, ...where, element("code", {}, source));
    });
  }

  /** An error: what it is, the reader's own lines, and what to do. */
  explain(error) {
    const missing = NOTEBOOK_ONLY[error.module];
    const drawing = error.module == "matplotlib" ? " To draw here, use `from lenetbook import show`." : "";
    const advice = this.cell.kind == "exercise" ? error.advice : "";
    const words = missing ? `${missing} runs only in the notebook.${drawing}` : advice;
    const heading = element("span", { className: "live-message" }, [error.name, error.message].filter(Boolean).join(": "));
    return [heading, ...this.#lines(error), element("span", { className: "live-advice" }, ...worded(words))];
  }
}
