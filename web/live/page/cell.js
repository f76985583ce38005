// A code cell that the reader can edit, run and reset. It makes whichever of its parts the page lacks.
import { Code } from "./code.js";
import { button, element } from "./dom.js";
import { Output, clock } from "./output.js";
import { downloadSize, metered } from "./python.js";
import { INTERRUPTED, STOPPED } from "./session.js";
import { Slot } from "./widget.js";

/** A warning, if the browser has refused to store this work. */
export const unsaved = (work) =>
  work.isSaved ? [] : [element("b", {}, " This browser will not store your work. Copy it before you leave the page.")];

const part = (root, name, tag = "div", parent = root) =>
  root.querySelector(`.${name}`) ?? parent.appendChild(element(tag, { className: name }));

const megabytes = (bytes) => `${Math.round(bytes / 1e6)} MB`;

function duration(seconds) {
  if (seconds < 45) return `${Math.round(seconds / 10) * 10} s`;
  return `${Math.round(seconds / 60)} min`;
}

/**
 * A cell that other cells can use, but that the reader cannot change. Its recorded output can go stale.
 * `about` has `id` and `starter`. It may have `kind` (see kernel/graph.py), `section`, the ids that it `needs`, its cost
 * in `seconds` and `bytes`, the `changes` in place that the build saw, and an exercise's `solution` and earlier `steps`.
 */
export class FixedCell {
  constructor(root, session, about) {
    const { id, kind = "cell", starter, needs = [], changes } = about;
    Object.assign(this, { root, session, about, id, kind, starter, needs, changes });
    session.cells.push(this);
  }

  get code() {
    return this.starter;
  }

  /** What the recorded output rests on. */
  get recordedBasis() {
    const ids = [this.id, ...(this.about.needs ?? [])].filter((id) => this.session.find(id));
    return new Map(ids.map((id) => [id, this.session.find(id).starter]));
  }

  review() {
    this.root.toggleAttribute("data-stale", !this.session.holds(this, this.basis ?? this.recordedBasis));
  }

  /** A link to another cell. */
  linkTo(id) {
    const other = this.session.find(id);
    if (!other) return "an exercise as it was set";
    const onclick = (event) => {
      event.preventDefault();
      other.root.closest("details:not([open])")?.toggleAttribute("open");
      other.root.scrollIntoView({ block: "center" });
      other.runButton?.focus({ preventScroll: true });
    };
    const name = other.kind == "exercise" ? (other.about.section?.split(":")[0] || "an exercise") : "an earlier cell";
    return element("a", { href: "#", onclick }, name);
  }
}

export class Cell extends FixedCell {
  #timer;
  #stoppedAt = null; // the text that was last stopped, which is not run again unasked

  /** `work` is a Work. Call session.review() once all the cells are made. */
  constructor(root, session, about, work, labels = { run: "Run", reset: "Reset" }) {
    super(root, session, about);
    this.work = work;
    const box = this.kind == "exercise" ? root : part(root, "live-code");
    const editor = part(root, "live-editor", "div", box), bar = part(root, "live-actions", "div", box);
    editor.classList.add("highlight");
    this.output = new Output(part(root, "live-output"), this);
    this.notice = part(root, "live-notice", "p");
    this.notice.role = "status";
    this.output.root.before(this.notice);

    const retry = button("Retry", () => (this.say("ready"), this.source.open()));
    const onFailure = () => this.say("failed", "The editor did not load. ", retry);
    this.source = new Code(editor, work, { onRun: () => this.run(), onFailure });

    this.status = element("span", { className: "live-status" });
    this.runButton = root.querySelector(".live-check") ?? element("button", { className: "live-run" }, labels.run);
    Object.assign(this.runButton, { type: "button", disabled: false, onclick: () => this.run() });
    if (metered()) this.runButton.append(element("span", { className: "live-size" }, ` (${downloadSize})`));
    const editButton = Object.assign(button("Edit", () => this.source.edit()), { className: "live-edit" });
    this.resetButton = button(labels.reset, () => this.rewrite(() => work.write(this.starter, true)));
    this.undoButton = button("", () => this.rewrite(() => work.bringBack()));
    this.stopButton = button("Stop", () => session.stop(this));
    // Stop comes last, so that nothing takes its place when it goes.
    bar.replaceChildren(this.runButton, editButton, this.resetButton, this.undoButton, this.stopButton, this.status);

    // The recorded picture of a widget asks to be used.
    this.output.root.onclick = ({ target }) => target.closest(".live-output > .live-view") && this.run();
    work.watch(() => this.follow());
    this.say("ready");
  }

  get code() {
    return this.work.text;
  }

  get isBusy() {
    return this.root.dataset.state == "running";
  }

  run() {
    this.session.run(this);
  }

  rewrite(change) {
    const hadFocus = this.root.contains(document.activeElement);
    change();
    if (hadFocus) this.runButton.focus({ preventScroll: true }); // the button that was pressed may have gone
  }

  follow() {
    this.source.follow();
    if (!this.isBusy) this.say("ready");
    this.session.review();
  }

  /** Everything said is text: nothing that the reader's code prints or raises becomes markup. */
  say(state, ...parts) {
    this.root.dataset.state = state;
    if (state == "ready" && !parts.length && this.work.isFromOtherEdition) {
      parts = [`The book has changed this cell since you edited it. ${this.resetButton.textContent} gives the new version.`];
    }
    this.notice.replaceChildren(...parts, ...unsaved(this.work));
    if (!this.isBusy && document.activeElement == this.stopButton) this.runButton.focus({ preventScroll: true });
    this.stopButton.hidden = !this.isBusy;
    if (!this.isBusy) this.report(this.cost());
  }

  cost() {
    const { seconds, bytes } = this.about;
    const parts = [seconds && `Takes about ${duration(seconds)}.`, bytes && !this.basis && `Downloads ${megabytes(bytes)}.`];
    return parts.filter(Boolean).join(" ");
  }

  /** The few words beside the buttons. While the cell runs, a clock joins them. */
  report(...words) {
    clearInterval(this.#timer);
    this.status.replaceChildren(...words);
    if (!this.isBusy) return;
    const time = this.status.appendChild(element("span"));
    this.#timer = setInterval(() => (time.textContent = ` ${clock((Date.now() - this.began) / 1000)}`), 1000);
  }

  review() {
    const { work, session } = this;
    this.resetButton.hidden = !work.isEdited;
    this.undoButton.hidden = !work.record.earlier.some((text) => text != work.text);
    this.undoButton.textContent = work.isEdited && work.text != this.about.solution ? "Earlier version" : "Undo";
    this.root.toggleAttribute("data-edited", work.isEdited);
    if (this.basis && !this.isBusy && !session.holds(this, this.basis) && session.holds(this, this.recordedBasis)) {
      this.basis = null;
      this.output.showRecorded();
    }
    super.review();
  }

  // What the session calls.

  /** Before a cell that needs this one: an edit is always run, and a quick cell that it has made stale. */
  isWorthRefreshing() {
    const isStale = this.root.hasAttribute("data-stale") && this.kind != "exercise" && !this.isBusy;
    return isStale && this.code != this.#stoppedAt && (this.work.isEdited || !this.about.seconds);
  }

  wait(other) {
    this.began = Date.now();
    this.say("running");
    this.report("Waiting for ", other ? Object.assign(this.linkTo(other.id), { textContent: "another cell" }) : "a widget", "…");
  }

  begin(isReady) {
    this.began = Date.now();
    this.say("running");
    this.report(isReady ? "Running…" : "Starting Python…");
    this.output.begin();
    this.source.mark(null);
  }

  show(event) {
    if (event.kind == "download") return this.report(event.bytes > 1e6 ? `Downloading MNIST (${megabytes(event.bytes)})…` : "Running…");
    if (event.kind != "running") return this.output.add(event);
    const cell = event.cell ?? this.runningCell;
    const seconds = Math.max(this.about.seconds ?? 0, this.session.find(cell)?.about.seconds ?? 0);
    const doing = cell == this.id ? ["Running"] : ["First running part of ", this.linkTo(cell)];
    this.runningCell = cell;
    this.report(...doing, seconds ? ` (about ${duration(seconds)})…` : "…");
  }

  end(outcome, basis) {
    if (outcome.state == "waiting") {
      this.output.abandon();
      return this.say("waiting", ...this.#askFor(outcome.unanswered));
    }
    this.conclude(outcome, basis);
    this.output.end();
    this.basis = basis;
    this.review();
    const own = outcome.error?.lines.findLast(({ cell }) => cell == this.id);
    if (basis.get(this.id) == this.code) this.source.mark(own?.line ?? outcome.verdict?.line);
  }

  conclude({ state, error }) {
    if (error) this.output.add({ ...error, kind: "error" });
    this.say(state);
  }

  fail(error, wasRunning) {
    if (wasRunning) this.#stoppedAt = this.code;
    if (!this.output.abandon() && wasRunning) this.basis = this.session.basis(this); // what it showed until then
    const again = `Press ${this.runButton.firstChild.data} to try again.`;
    if (error == STOPPED) this.say("stopped", "Stopped. What you wrote is still here.");
    else if (error == INTERRUPTED) this.say("stopped", "Stopped, so that other code could run. What you wrote is still here.");
    else this.say("failed", `Python could not run: ${error.message}. ${again}`);
    this.review();
  }

  /** Python has gone, and with it the widgets that this cell made. */
  lose(error) {
    this.output.loseWidgets(error);
  }

  widget(event) {
    const { session } = this;
    const slot = new Slot(element("div", { className: "live-widget" }), {
      deliver: (...message) => session.deliver(...message),
      clean: session.clean,
      retry: () => this.run(),
      restart: () => (session.stop(), setTimeout(() => this.run())),
    });
    slot.show(event);
    return slot;
  }

  #askFor(ids) {
    const exercises = ids.map((id) => this.session.find(id)).filter(Boolean);
    const links = exercises.flatMap(({ id }, i) => [i ? (i == ids.length - 1 ? " and " : ", ") : "", this.linkTo(id)]);
    const parts = ["This uses your answer to ", ...links, ", which you have not written yet. "];
    if (!exercises.every((exercise) => exercise.about.solution)) return parts;
    // A solution may use earlier answers in its turn.
    const borrow = (exercise) => {
      if (exercise.work.isEdited && !ids.includes(exercise.id)) return;
      exercise.borrow();
      exercise.about.steps?.map((id) => this.session.find(id)).forEach(borrow);
    };
    return [...parts, button(`Borrow the solution${ids.length > 1 ? "s" : ""}`, () => (exercises.forEach(borrow), this.run()))];
  }
}
