// The web worker that Python runs in. It answers each request, in order.
import { install, unpack } from "./kernel.js";

const python = new URL(`../${SETTINGS.python}/`, import.meta.url).href;

function refused(url, status) {
  const name = url.split("/").pop();
  if (status == 404) return new Error(`${name} is missing. If the book has been updated, reload the page`);
  return new Error(`the server answered ${status} for ${name}`);
}

async function download(url) {
  const response = await fetch(url);
  if (!response.ok) throw refused(url, response.status);
  return response;
}

// Python asks for a file in the middle of a call, so this request has to block.
function fetchData(name) {
  const request = new XMLHttpRequest();
  request.open("GET", `data/${name}`, false);
  request.responseType = "arraybuffer";
  request.send();
  if (request.status != 200) throw refused(name, request.status);
  return new Uint8Array(request.response);
}

// Pyodide only logs a failed download of its WebAssembly, and then waits for ever.
const wasmFailure = new Promise((_, reject) => {
  const instantiate = WebAssembly.instantiateStreaming;
  WebAssembly.instantiateStreaming = (...args) => instantiate(...args).catch(reject);
});

async function interpreter() {
  const module = import(`${python}pyodide.asm.js`);
  const { loadPyodide } = await import(`${python}pyodide.js`);
  return loadPyodide({
    indexURL: python,
    createPyodideModule: async (settings) => (await module).default(settings),
    lockFileContents: { info: { abi_version: "2026_0" }, packages: {} }, // Pyodide is to fetch no packages
    packageBaseUrl: python,
  });
}

async function start() {
  const packs = [`${python}packages.bin`, "library.bin"].map((url) => download(url).then(unpack));
  const [pyodide, ...files] = await Promise.all([Promise.race([interpreter(), wasmFailure]), ...packs]);
  return install(pyodide, files, SETTINGS.data, fetchData);
}

// Errors in Python come back from `call` as values. Whatever is thrown here has broken the interpreter.
const crash = (error) => postMessage({ crash: String(error?.message ?? error) });
const ready = start();
ready.catch(crash);
onmessage = ({ data: { id, name, args, buffers } }) =>
  ready.then((call) => postMessage({ id, ...call(name, args, buffers) })).catch(crash);
