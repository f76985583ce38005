// A cell's code: a listing, which becomes an editor when asked, and the reader's work behind both.
import { element } from "./dom.js";
import { load } from "./site.js";

export class Code {
  #editor = null;
  #opening = null;

  /** `root` is a .live-editor, with or without a listing. `onFailure` is told if the editor does not load. */
  constructor(root, work, { onRun, onFailure }) {
    Object.assign(this, { root, work, onRun, onFailure });
    this.listing = root.querySelector("pre") ?? root.appendChild(element("pre", { className: "live-listing", tabIndex: 0 }));
    // The theme would take "/" and the arrow keys in the editor for its own shortcuts.
    root.onkeydown = (event) => event.stopPropagation();
    this.listing.onclick = (event) => getSelection().isCollapsed && this.edit(this.#offset(event));
    this.follow();
  }

  /** Shows what the work now holds. */
  follow() {
    const { text } = this.work;
    if (this.#editor) return this.#editor.replace(text);
    if (this.listing.textContent == text) return;
    this.listing.textContent = text;
    this.openWhenNear(); // for its colours
  }

  openWhenNear() {
    this.root.classList.add("live-editing");
    const watcher = new IntersectionObserver(
      (entries) => {
        if (!entries.some((entry) => entry.isIntersecting)) return;
        watcher.disconnect();
        this.open();
      },
      { rootMargin: "800px" },
    );
    watcher.observe(this.root);
  }

  open() {
    return (this.#opening ??= load("editor.js").then(
      ({ createEditor }) => {
        const onEdit = (code) => this.work.write(code);
        this.#editor = createEditor({ code: this.work.text, onEdit, onRun: this.onRun });
        this.root.classList.add("live-editing");
        this.root.replaceChildren(this.#editor.dom);
      },
      () => {
        this.#opening = null;
        this.onFailure();
      },
    ));
  }

  async edit(offset = 0) {
    await this.open();
    this.#editor?.focus(offset);
  }

  /** Marks the line that an error came from, until the next edit. */
  async mark(line) {
    const { text } = this.work;
    if (line) await this.open();
    if (text == this.work.text) this.#editor?.mark(line);
  }

  /** How many characters of the listing come before a click. */
  #offset({ clientX: x, clientY: y }) {
    const caret = document.caretPositionFromPoint?.(x, y), range = caret ? null : document.caretRangeFromPoint?.(x, y);
    const before = new Range();
    before.setStart(this.listing, 0);
    before.setEnd(caret?.offsetNode ?? range?.endContainer ?? this.listing, caret?.offset ?? range?.endOffset ?? 0);
    return before.toString().length;
  }
}
