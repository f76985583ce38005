// An assignment's .ipynb file: what it is, and what each of its cells is for.
import { parse } from "./store.js";

export const MOST_BYTES = 2e6, MOST_CELLS = 500; // a browser keeps about 5 MB for the whole site
const STAMP = /lenetbook\/([\w-]{1,60})\/edition-([0-9a-f]{8})/;

// Version 0.1 wrote no metadata, so its cells are known by the fixed lines that they begin with.
const LEAD = /^\*\*Your answer to question \d+\.\*\*\s*/, PROMPT = "*Double-click, and write here.*";
const BEGINNINGS = {
  code: { setup: /^# (@title )?Installs the book's library/, experiment: /^# Experiment\n/, check: /^@check\(/ },
  markdown: { question: /^## Question \d+\. .* points?\)$/, rubric: /^Your answer is marked on:/, written: LEAD },
};

export const isObject = (value) => value?.constructor == Object;

/** A notebook keeps text as one string, or as a list of lines. */
export const joined = (text) => [text].flat().filter((line) => typeof line == "string").join("");

/** Gives {refused: why}, or the notebook with its assignment's `name`, `edition` and `title`. */
export function readNotebook(json) {
  const notebook = parse(json);
  const isCell = (cell) => typeof cell?.cell_type == "string" && [cell.source].flat().every((line) => typeof line == "string");
  if (!Array.isArray(notebook?.cells) || !notebook.cells.every(isCell)) return { refused: "foreign" };
  if (notebook.cells.length > MOST_CELLS) return { refused: "long" };
  for (const cell of notebook.cells) cell.source = joined(cell.source).replace(/\r\n?/g, "\n");
  const text = notebook.cells.map((cell) => cell.source).join("\n");
  const [, name, edition] = text.match(STAMP) ?? JSON.stringify(notebook.metadata ?? {}).match(STAMP) ?? [];
  if (!name) return { refused: "unstamped" };
  const opening = notebook.cells.find((cell) => cell.cell_type == "markdown" && cell.source.startsWith("# "));
  return { notebook, name, edition, title: opening?.source.split("\n")[0].slice(2, 120) ?? name };
}

function roleOf(cell, before) {
  const role = cell.metadata?.lenetbook?.role;
  if (typeof role == "string") return role;
  const [known] = Object.entries(BEGINNINGS[cell.cell_type] ?? {}).find(([, line]) => line.test(cell.source)) ?? [];
  return known ?? (cell.cell_type == "markdown" && ["rubric", "written"].includes(before) ? "written" : "");
}

/**
 * The cells in groups: the opening, then each question. A cell becomes {id, role, cell}. Each question gains one
 * that `isSpare`, for the student's own code, and another if its written answer's cell was deleted.
 */
export function arrange(notebook) {
  const groups = [[]];
  let before; // the role of the last cell of prose
  notebook.cells.forEach((cell, index) => {
    const role = roleOf(cell, before);
    if (cell.cell_type == "markdown") before = role;
    if (role == "question") groups.push([]);
    groups.at(-1).push({ id: String(index), role, cell });
  });
  for (const group of groups.slice(1)) {
    const has = (wanted) => group.some(({ role, cell }) => role == wanted && cell.cell_type == "markdown");
    const spare = (role, cell_type) => {
      group.push({ id: `${group[0].id}-${role}`, role, cell: { cell_type, metadata: {}, source: "" }, isSpare: true });
    };
    if (has("rubric") && !has("written")) spare("written", "markdown");
    spare("own", "code");
  }
  return groups;
}

/** A written answer's cell as [the line that tells the grader which question it answers, the student's words]. */
export function partAnswer(source) {
  const [lead = ""] = source.match(LEAD) ?? [];
  return [lead.trim() && `${lead.trim()}\n\n`, source.slice(lead.length).replace(PROMPT, "")];
}

/** The file's text, with these cells: each is one of `arrange`'s, with its `source` and `outputs` as they now are. */
export function writeNotebook(notebook, entries) {
  const cells = entries.map(({ cell, isSpare, source, outputs }) => ({
    ...(isSpare && notebook.nbformat_minor >= 5 && { id: Math.random().toString(36).slice(2) }),
    ...(cell.cell_type == "code" && { execution_count: null }),
    ...cell,
    source,
    ...(cell.cell_type == "code" && { outputs }),
  }));
  return `${JSON.stringify({ ...notebook, cells }, null, 1)}\n`;
}
