// The script of every page. Python starts only for the book's widgets, or when the reader runs something.
import { startCells } from "./chapter.js";
import { findAll, parsed } from "./dom.js";
import { deferMaths, foldContents } from "./layout.js";
import { startOverview } from "./overview.js";
import { keepPlace, showPlace, showTicks } from "./progress.js";
import { served, site } from "./site.js";
import { Store } from "./store.js";
import { prepareWidgets, startWidgets } from "./widgets.js";

if (served && "widgets" in document.currentScript.dataset) prepareWidgets();

/** Asks before leaving, if a widget's `data-unsaved` has changed since a file was last saved from it. */
function guardUnsaved() {
  const saved = new WeakMap();
  document.addEventListener("click", ({ target }) => {
    const work = target.closest("a[download]")?.closest("[data-unsaved]");
    if (work) saved.set(work, work.dataset.unsaved);
  });
  addEventListener("beforeunload", (event) => {
    if (findAll("[data-unsaved]").some((work) => saved.get(work) != work.dataset.unsaved)) event.preventDefault();
  });
}

parsed().then(() => {
  // On a phone the contents are a drawer, which the theme leaves open over the section that was chosen.
  document.addEventListener("click", ({ target }) => target.closest("a[href]")?.closest("dialog[id$=sidebar-modal]")?.close());
  foldContents();
  if (!served) return;
  deferMaths(startWidgets(findAll(".live-widget")));
  guardUnsaved();
  const store = new Store(site.pathname);
  startCells(store);
  showTicks(store);
  showPlace(store);
  keepPlace(store);
  if (document.querySelector("#live-total")) startOverview(store);
});
