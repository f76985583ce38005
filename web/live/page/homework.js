// The two kinds of cell that a student works in: code whose output is kept, and a written answer.
import { Cell, unsaved } from "./cell.js";
import { button, count, element } from "./dom.js";
import { toEvents, toOutputs } from "./ipynb-outputs.js";
import { partAnswer } from "./notebook.js";
import { showProse } from "./prose.js";
import { Work, digest } from "./store.js";

const MOST_OUTPUT = 1e6; // characters for one cell, so that pictures leave the browser room for typing
const PREVIEW_MS = 250;

const workOf = (copy, { id, cell }) => new Work(copy.store, copy.idOf(id), { starter: cell.source });

export class HomeworkCell extends Cell {
  #events = [];
  #onEnd = () => {};

  /** `entry` is one of `arrange`'s. */
  constructor(root, session, copy, entry) {
    const { id, role, cell } = entry;
    const labels = { run: role == "check" ? "Check" : "Run", reset: "Reset" };
    super(root, session, { id, role, kind: "homework", starter: cell.source }, workOf(copy, entry), labels);
    this.copy = copy;
    this.source.openWhenNear();
    copy.store.watch(() => this.#showResult());
    this.#showResult();
  }

  /** "new", "stale", "error", "ran", or for checks "passed" or "failed". */
  get standing() {
    if (!this.result) return "new";
    if (this.root.hasAttribute("data-stale")) return "stale";
    if (this.result.outputs.some((output) => output?.output_type == "error")) return "error";
    return typeof this.result.passed != "boolean" ? "ran" : this.result.passed ? "passed" : "failed";
  }

  /** The output that was kept stands in for a chapter's recorded one. */
  get recordedBasis() {
    if (!this.result) return super.recordedBasis;
    const used = this.session.cells.filter(({ id }) => id in this.result.uses);
    return new Map(used.map(({ id, code }) => [id, digest(code) == this.result.uses[id] ? code : `${code} changed`]));
  }

  review() {
    super.review();
    this.root.dataset.standing = this.standing;
  }

  /** After a reload, or a run in another tab. */
  #showResult() {
    const result = this.copy.result(this.id);
    if (this.isBusy || result?.time == this.result?.time) return;
    if (!this.isKeeping) {
      this.output.begin();
      for (const event of toEvents(result?.outputs ?? [])) this.output.add(event);
      this.output.end();
    }
    Object.assign(this, { result, basis: null });
    this.output.recorded = [...this.output.root.childNodes];
    this.review();
  }

  /** Resolves to whether it was allowed to end. */
  runToEnd() {
    return new Promise((resolve) => ((this.#onEnd = resolve), this.run()));
  }

  begin(isReady) {
    this.#events = [];
    super.begin(isReady);
  }

  show(event) {
    if (event.kind == "clear") this.#events = [];
    else if (event.kind != "progress") this.#events.push(event);
    super.show(event);
  }

  end(outcome, basis) {
    super.end(outcome, basis);
    const events = [...this.#events, ...(outcome.error ? [{ ...outcome.error, kind: "error" }] : [])];
    this.keeping = Promise.resolve(this.keeping).then(() => this.#keep(events, basis, outcome.verdict?.passed));
    this.keeping.then(() => this.#onEnd(true));
  }

  async #keep(events, basis, passed) {
    let room = MOST_OUTPUT;
    const outputs = (await toOutputs(events)).filter((output) => (room -= JSON.stringify(output).length) >= 0);
    const uses = Object.fromEntries([...basis].map(([id, code]) => [id, digest(code)]));
    this.isKeeping = true; // the page already shows it
    this.copy.keepResult(this.id, { outputs, uses, passed });
    this.isKeeping = false;
    if (room < 0 && !this.isBusy) this.say("done", "This output is too large to save, so your download will have only its first part.");
  }

  fail(error, wasRunning) {
    super.fail(error, wasRunning);
    this.#onEnd(false);
  }
}

export class WrittenAnswer {
  #timer;

  constructor(root, copy, entry) {
    const work = (this.work = workOf(copy, entry)), [lead, first] = partAnswer(work.about.starter);
    this.attachments = entry.cell.attachments;
    this.box = element("textarea", { rows: 7, placeholder: "Write here. You can use Markdown, and $x^2$ for maths." });
    this.box.oninput = () => work.write(this.box.value == first ? work.about.starter : lead + this.box.value);
    this.box.onkeydown = (event) => event.stopPropagation(); // the theme has shortcuts of its own
    this.earlier = button("Earlier version", () => work.bringBack());
    this.status = element("span", { className: "live-status" });
    this.preview = element("div", { className: "workbook-prose workbook-preview", role: "group", ariaLabel: "Preview of your answer" });
    root.className = "workbook-written";
    root.append(element("label", {}, "Your answer", this.box), element("div", { className: "live-actions" }, this.earlier, this.status), this.preview);
    work.watch(() => this.#follow(PREVIEW_MS));
    this.#follow(0);
  }

  get text() {
    return partAnswer(this.work.text)[1];
  }

  get words() {
    return this.text.match(/\S+/g)?.length ?? 0;
  }

  #follow(delay) {
    const { work, text } = this;
    if (this.box.value.trimStart() != text.trimStart()) this.box.value = text;
    this.earlier.hidden = !work.record.earlier.some((other) => other != work.text);
    this.status.replaceChildren(count(this.words, "word"), ...unsaved(work));
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => showProse(this.preview, { source: text, attachments: this.attachments }, true), delay);
  }
}
