// How the page around the widgets makes way for them.
import { findAll } from "./dom.js";

const LONGEST_WAIT_MS = 3000;

/** Folds the page's contents up to their heading while a widget is in their column. The theme has the style. */
export function foldContents() {
  const contents = document.querySelector(".bd-sidebar-secondary"), widgets = findAll("section > [data-address]");
  if (!contents || !widgets.length) return;
  const isInTheWay = (widget) => {
    const { top, bottom } = widget.getBoundingClientRect();
    return top < contents.scrollHeight && bottom > 0;
  };
  const update = () => contents.classList.toggle("hide", widgets.some(isInTheWay));
  addEventListener("scroll", update, { passive: true });
  new ResizeObserver(update).observe(document.querySelector("article"));
}

/** Typesetting competes with Python's start, so formulas below the first screen wait for that, or for the reader. */
export function deferMaths(started) {
  if (!window.MathJax || MathJax.version || location.hash) return; // no maths, too late, or not at the top
  const wanted = new Promise((resolve) => {
    started.then(resolve);
    setTimeout(resolve, LONGEST_WAIT_MS);
    for (const type of ["scroll", "pointerdown", "keydown"]) addEventListener(type, resolve, { once: true });
  });
  MathJax.startup = {
    async pageReady() {
      const inView = findAll(".math:not(details *)").filter((formula) => formula.getBoundingClientRect().top < innerHeight);
      if (inView.length) await MathJax.typesetPromise(inView);
      await wanted;
      await new Promise((resolve) => setTimeout(resolve)); // so that the widgets are shown first
      return MathJax.startup.defaultPageReady();
    },
  };
}
