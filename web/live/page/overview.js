// The page of what is left, with export and import. The build has written its lists.
import { count, download, element, findAll } from "./dom.js";
import { holdsWork, recordIds } from "./editions.js";
import { showPlace, standing } from "./progress.js";
import { MOST_BYTES, exportWork, importWork } from "./transfer.js";

const REFUSALS = {
  large: `is larger than ${MOST_BYTES / 1e6} MB, so it is not an export from this book`,
  foreign: "is not an export from this book, or has been cut short",
  newer: "was made by a newer edition of the book. Reload this page and try again",
  damaged: "is damaged",
};

const part = (name) => document.querySelector(`#live-${name}`);

export function startOverview(store) {
  const update = () => (showChapters(store), showLeftovers(store));
  store.watch(update);
  update();
  document.querySelector(".live-chapter:not([data-done])")?.toggleAttribute("open");

  part("export").onclick = () => {
    download(`lenet5-work-${new Date().toISOString().slice(0, 10)}.json`, exportWork(store), "application/json");
  };
  part("import").onchange = async ({ target }) => {
    const [file] = target.files;
    if (file) part("transfer").textContent = told(file.name, await importWork(store, file));
    target.value = "";
    showPlace(store);
  };
  part("export").disabled = part("import").disabled = false;
}

function told(name, { refused, added, replaced, kept, unsaved }) {
  if (refused) return `${name} ${REFUSALS[refused]}. Nothing has been changed.`;
  const parts = [
    `Imported ${name}.`,
    added && `It added work in ${count(added, "cell")}.`,
    replaced && `It had newer work in ${count(replaced, "cell")}.`,
    kept && `Your work here was newer in ${count(kept, "cell")}, and stays.`,
    (replaced || kept) && "Where the two differed, the cell has a button for the earlier version.",
    !(added || replaced || kept) && "You already had everything written in it.",
    unsaved && `This browser would not store ${unsaved} of them, so keep the file.`,
  ];
  return parts.filter(Boolean).join(" ");
}

function showChapters(store) {
  for (const item of findAll("[data-exercise]")) {
    item.dataset.standing = standing(store.get(item.dataset.exercise));
    item.querySelector("span").textContent = item.dataset.standing == "new" ? "" : item.dataset.standing;
  }
  const tally = (root) => ["[data-standing=passed]", "[data-exercise]"].map((all) => root.querySelectorAll(all).length);
  for (const chapter of findAll(".live-chapter")) {
    const [passed, all] = tally(chapter);
    chapter.querySelector("summary span").textContent = passed == all ? "✓ all passed" : `${all - passed} of ${all} left`;
    chapter.toggleAttribute("data-done", passed == all);
  }
  const [passed, all] = tally(document);
  part("total").textContent = `You have passed ${passed} of the ${all} self-checked exercises.`;
}

/** Work whose cell this edition does not have. */
function showLeftovers(store) {
  const records = store.all();
  const used = JSON.parse(part("cells").textContent).flatMap(([page, cells]) => [...recordIds(page, cells, records).values()]);
  const left = [...records].filter(([id, record]) => /^(cell|exercise):/.test(id) && !used.includes(id) && holdsWork(record));
  part("leftovers").hidden = !left.length;
  part("leftovers").lastElementChild.replaceChildren(
    ...left.flatMap(([id, { page, section, text, earlier }]) => [
      element("h3", {}, [page?.split("/").pop().replace(/\.html$/, ""), section].filter(Boolean).join(": ") || id),
      ...[text, ...earlier].filter(Boolean).map((code) => element("pre", { tabIndex: 0 }, code)),
    ]),
  );
}
