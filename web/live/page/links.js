// Addresses that open a widget in some state, and the prose's "try this" buttons, which do the same.
import { button, element, findAll } from "./dom.js";

/** The widget's name and its state are in the fragment, so no server sees them. */
export const address = (name) => (state) => `${location.href.split(/[#?]/)[0]}#widget=${name}&state=${state}`;

function reveal(target, block) {
  for (let fold = target; (fold = fold.parentElement.closest("details")); ) fold.open = true;
  target.scrollIntoView({ block, behavior: "instant" });
  if (target.tabIndex < 0) target.tabIndex = -1;
  target.focus({ preventScroll: true });
}

/** `open(slot, state)` makes a slot's widget afresh, and has it take the steps of a link. */
export function watchLinks(slots, open) {
  const remove = () => findAll(".live-lost, .live-back").forEach((note) => note.remove());

  function go(name, state) {
    remove();
    const slot = slots.find(({ root }) => root.dataset.address == name);
    if (slot) open(slot, state);
    const textContent = "This link is for a widget that is not on this page. It may have been cut short.";
    const target = slot?.root ?? element("p", { className: "live-lost", role: "alert", textContent });
    if (!slot) document.querySelector("article")?.prepend(target);
    reveal(target, "start");
    return target;
  }

  /** A link that is pasted into an open page must not replace what the reader has drawn there. */
  function spare(root) {
    remove();
    const note = element("p", { className: "live-lost", role: "alert", textContent: "That link would replace your drawings. " });
    note.append(element("a", { href: location.href, target: "_blank", textContent: "Open it in a new tab" }));
    root.before(note);
    reveal(note, "start");
  }

  function follow() {
    const parts = new URLSearchParams(location.hash.slice(1));
    if (!parts.has("widget")) return;
    const work = slots.find(({ root }) => root.dataset.address == parts.get("widget") && root.querySelector("[data-unsaved]"));
    if (work) return spare(work.root);
    const target = go(parts.get("widget"), parts.get("state") ?? "");
    // Formulas above the widget change its place when they are typeset.
    const settle = async () => {
      await window.MathJax?.startup?.promise;
      if (!hasMoved) reveal(target, "start");
    };
    let hasMoved = false;
    for (const type of ["wheel", "pointerdown", "keydown"]) addEventListener(type, () => (hasMoved = true), { once: true });
    if (document.readyState != "complete") addEventListener("load", settle);
  }

  for (const setUp of findAll(".book-try > button")) {
    setUp.disabled = false;
    setUp.onclick = () => {
      const back = button("Back to the text", () => (remove(), reveal(setUp, "center")));
      back.className = "live-back";
      go(setUp.dataset.widget, setUp.dataset.link).append(back);
    };
  }
  addEventListener("hashchange", follow);
  follow();
}
