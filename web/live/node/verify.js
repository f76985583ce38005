// node verify.js PYTHON BOOK: read widget cells as JSON, and print each one's error, or null.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { loadPyodide } from "pyodide";
import { install, unpack } from "../page/kernel.js";

const [python, book] = process.argv.slice(2);
const settings = JSON.parse(readFileSync(join(book, "settings.json"), "utf8"));
const packs = [join(python, "packages.bin"), join(book, "library.bin")];
const call = install(
  await loadPyodide({ stdLibURL: join(python, "python_stdlib.zip"), stdout: console.error }),
  await Promise.all(packs.map((path) => unpack(new Response(readFileSync(path))))),
  settings.data,
  (name) => new Uint8Array(readFileSync(join(book, "data", name))),
);
const cells = JSON.parse(await text(process.stdin));
console.log(JSON.stringify(cells.map((code) => call("widgets.create", [code]).error ?? null)));
