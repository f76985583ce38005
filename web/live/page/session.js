// The reader's Python for one page: it runs cells one at a time, and knows which outputs are out of date.
import { Python } from "./python.js";
import { load } from "./site.js";

export const STOPPED = new Error("Python was stopped");
export const INTERRUPTED = new Error("Python was restarted");
const PATIENCE_MS = 3000; // with the reader's own code, once another cell is waiting

/**
 * A cell has `id`, `kind`, `starter`, `code`, `needs` and `review()`. One that can run also has `wait`, `begin`,
 * `show`, `end`, `fail` and `lose`: see Cell.
 */
export class Session {
  cells = []; // in the page's order
  #queue = []; // of {cell} to run, or {deliver} for a widget
  #job = null;
  #python = new Python((error) => this.cells.forEach((cell) => cell.lose?.(error)));

  /** `kernel` names the module of the kernel package that runs the cells. */
  constructor(kernel = "cells") {
    this.kernel = kernel;
  }

  find(id) {
    return this.cells.find((cell) => cell.id == id);
  }

  /** After any edit. */
  review() {
    for (const cell of this.cells) cell.review();
  }

  /** The texts that a cell's output would rest on if it ran now, by id. */
  basis(cell, text = (other) => other.code) {
    const cells = [...cell.needs.map((id) => this.find(id)), cell];
    return new Map(cells.filter(Boolean).map((other) => [other.id, text(other)]));
  }

  /** Whether an output that rests on `basis` still holds. An edit may also have given the cell a new need. */
  holds(cell, basis) {
    const ids = [...basis.keys(), ...cell.needs].filter((id) => this.find(id));
    return ids.every((id) => this.find(id).code == (basis.get(id) ?? this.find(id).starter));
  }

  run(cell) {
    const job = this.#job;
    if (this.#queue.some((other) => other.cell == cell)) return;
    if (job?.cell == cell && (!job.basis || this.holds(job.running, job.basis))) return; // pressed twice
    this.#queue.push({ cell });
    if (job && job.cell != cell) cell.wait(job.cell);
    this.#work();
  }

  /** A cell that is only waiting just leaves the queue. */
  stop(cell) {
    const isWaiting = cell && cell != this.#job?.cell && cell != this.#job?.running;
    for (const job of this.#queue.filter((job) => !isWaiting || job.cell == cell)) {
      this.#queue.splice(this.#queue.indexOf(job), 1);
      job.cell ? job.cell.fail(STOPPED) : job.reject(STOPPED);
    }
    if (!isWaiting) this.#end(STOPPED);
  }

  /** A message for a widget that one of the cells made. */
  deliver(id, content, buffers) {
    return new Promise((resolve, reject) => {
      const deliver = () => this.#python.call("cells.deliver", [id, content], buffers).then(resolve, reject);
      this.#queue.push({ deliver, reject });
      this.#work();
    });
  }

  #end(error) {
    if (this.#job) this.#job.ended = error;
    for (const job of this.#queue.filter((job) => job.deliver)) job.reject(error);
    this.#queue = this.#queue.filter((job) => job.cell);
    this.#python.stop(error);
  }

  async #work() {
    if (this.#job) return;
    const watchdog = setInterval(() => this.#isStuck() && this.#end(INTERRUPTED), 200);
    while ((this.#job = this.#queue.shift())) {
      const job = this.#job;
      if (job.deliver) job.heard = performance.now();
      await (job.deliver?.() ?? this.#perform(job).catch((error) => this.#fail(job, error)));
    }
    clearInterval(watchdog);
  }

  /** Whether the running code should make way. The book's own always ends, and so does what shows progress. */
  #isStuck() {
    const { running, basis, heard } = this.#job ?? {};
    if (!heard || !this.#queue.some((job) => job.cell)) return false;
    if (running && !this.holds(running, basis)) return performance.now() - this.#job.began > 500;
    const isTheBooks = running && [...basis].every(([id, code]) => this.find(id).starter == code);
    return !isTheBooks && performance.now() - heard > PATIENCE_MS;
  }

  async #perform(job) {
    const { cell } = job;
    cell.begin(this.#python.isReady);
    const [{ clean }, needs] = await Promise.all([load("clean.js"), this.#call(job, "needs")]);
    this.clean = clean;
    this.#learn(needs);
    // The kernel runs only the statements that are needed. Stale cells are run whole, for their new output.
    for (const other of cell.needs.map((id) => this.find(id))) {
      if (other.isWorthRefreshing?.()) await this.#execute(job, other);
    }
    await this.#execute(job, cell);
  }

  async #execute(job, cell) {
    const texts = new Map(this.cells.map((other) => [other, other.code]));
    Object.assign(job, { running: cell, basis: this.basis(cell), heard: null });
    cell.begin(true);
    const { needs, ...outcome } = await this.#call(job, "run", [cell.id], (event) => {
      if (!job.heard) job.began = job.heard = performance.now();
      const isAwaited = this.#queue.some((other) => other.cell?.needs.includes(cell.id));
      if (event.kind == "progress" || event.kind == "running" || isAwaited) job.heard = performance.now();
      if (event.kind == "download") job.heard = null;
      cell.show(event);
      if (cell != job.cell && event.kind == "running") job.cell.show(event);
    });
    job.running = job.basis = job.heard = null;
    this.#learn(needs);
    cell.end(outcome, this.basis(cell, (other) => texts.get(other)));
  }

  #call(job, name, args = [], onEvent) {
    if (job.ended) throw job.ended;
    const cells = this.cells.map(({ id, kind, code, starter, changes }) => ({ id, kind, code, starter, changes }));
    return this.#python.call(`${this.kernel}.${name}`, [cells, ...args], [], onEvent);
  }

  #learn(needs) {
    for (const cell of this.cells) cell.needs = needs[cell.id] ?? [];
    this.review();
  }

  #fail(job, error) {
    for (const cell of new Set([job.running ?? job.cell, job.cell])) cell.fail(error, cell == job.running);
  }
}
