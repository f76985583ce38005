// Self-checked exercises. A verdict is stored with the text that it judged, and shown only beside that text.
import { Cell, FixedCell, unsaved } from "./cell.js";
import { button, element } from "./dom.js";
import { worded } from "./output.js";
import { downloadSize, metered } from "./python.js";
import { digest } from "./store.js";

const message = (words) => element("span", { className: "live-message" }, ...worded(words));
const stateOf = (verdict) => (verdict.passed ? "right" : "wrong");
const aside = (...parts) => element("span", { className: "live-advice" }, ...parts);

function reveal({ root, notice }) {
  if (root.contains(document.activeElement)) notice.scrollIntoView({ block: "nearest" });
}

export class CodeExercise extends Cell {
  constructor(root, session, about, work) {
    super(root, session, { ...about, kind: "exercise" }, work, { run: "Check", reset: "Start again" });
    root.onsubmit = (event) => event.preventDefault();
    this.source.openWhenNear();
  }

  borrow() {
    this.work.write(this.about.solution, true);
  }

  /** The verdict follows the reader's text, and says when what it rested on has changed. */
  review() {
    super.review();
    const { verdict } = this.work;
    if (!["ready", "right", "wrong"].includes(this.root.dataset.state) || !verdict) return;
    const others = (ids) => ids.map((id) => this.session.find(id)).filter(Boolean);
    const used = others(Object.keys(verdict.uses));
    const changed = used.find((cell) => digest(cell.code) != verdict.uses[cell.id]);
    const doubtful = !verdict.passed && used.find((cell) => cell.kind == "exercise" && !cell.work?.verdict?.passed);
    const shown = JSON.stringify([verdict, changed?.id, doubtful?.id]);
    if (shown == this.shown && this.root.dataset.state != "ready") return;
    this.shown = shown;
    const parts = this.error?.words == verdict.message ? this.output.explain(this.error) : [message(verdict.message)];
    if (verdict.borrowed && verdict.passed) parts.push(aside("This is the book’s solution, so it does not count towards your progress."));
    if (changed) parts.push(aside("You have changed ", this.linkTo(changed.id), " since then, so check again."));
    else if (doubtful) parts.push(aside("It uses ", this.linkTo(doubtful.id), ", which has not passed its own check."));
    this.say(stateOf(verdict), ...parts);
  }

  conclude({ error, verdict }, basis) {
    const text = basis.get(this.id);
    const uses = Object.fromEntries([...basis].filter(([id]) => id != this.id).map(([id, code]) => [id, digest(code)]));
    const words = error ? `${error.name}: ${error.message}` : "Nothing was checked: keep `check(...)` as the last line.";
    this.error = error && { ...error, words }; // its lines are not stored, since they may be other cells'
    if (text != this.code) return this.say("ready", "You changed the code while it was being checked, so check again.");
    this.work.verdict = { passed: false, message: words, ...verdict, text, uses, borrowed: text == this.about.solution };
    this.say("ready");
  }

  end(outcome, basis) {
    super.end(outcome, basis);
    reveal(this);
  }
}

/** Gives a solution's cell a button that writes it into its exercise. */
export function offerSolution(cell, exercise) {
  const borrow = () => {
    exercise.borrow();
    exercise.root.scrollIntoView({ block: "center" });
    exercise.runButton.focus({ preventScroll: true });
  };
  cell.stopButton.before(button("Borrow", borrow));
  cell.stopButton.previousSibling.title = "Put this solution in the exercise. What you wrote there is kept.";
}

export class NumberExercise extends FixedCell {
  /** `python` need not be the session's, since a number is never run as code. */
  constructor(root, session, about, work, python) {
    super(root, session, about);
    Object.assign(this, { work, python, input: root.querySelector("input"), notice: root.querySelector(".live-notice") });
    this.runButton = root.querySelector(".live-check");
    this.runButton.disabled = false;
    root.onkeydown = (event) => event.stopPropagation();
    root.onsubmit = (event) => (event.preventDefault(), this.check());
    this.input.oninput = () => work.write(this.input.value);
    if (this.input.value && this.input.value != work.text) work.write(this.input.value, true); // typed before this script came
    work.watch(() => this.follow());
    work.record = work.store.get(work.id);
    this.follow();
  }

  follow() {
    const { text, verdict } = this.work;
    if (this.input.value != text) this.input.value = text;
    const [earlier] = this.work.record.earlier.filter((other) => other != text);
    const offer = earlier && !verdict?.passed ? [aside(button(`Earlier answer: ${earlier.slice(0, 30)}`, () => this.work.bringBack()))] : [];
    const size = metered() ? `The first check downloads ${downloadSize}.` : "";
    if (verdict) this.say(stateOf(verdict), message(verdict.message), ...offer);
    else this.say("ready", element("span", { className: "live-size" }, size), ...offer);
  }

  say(state, ...parts) {
    this.root.dataset.state = state;
    this.notice.replaceChildren(...parts, ...unsaved(this.work));
  }

  async check() {
    const { text } = this.work;
    this.say("running", this.python.isReady ? "Checking…" : "Starting Python…");
    try {
      const verdict = await this.python.call("numbers.check", [this.root.dataset.check, text]);
      this.work.verdict = { ...verdict, text, uses: {} };
      this.follow();
      reveal(this);
    } catch (error) {
      this.say("failed", `Python could not run: ${error.message}. Press Check to try again.`);
    }
  }
}
