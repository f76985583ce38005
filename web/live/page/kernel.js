// Puts the packages into a fresh Pyodide. The worker and the build's check of widget cells share this.

/** The files in a pack (see `pack` in runtime.py), as [path, bytes] pairs. */
export async function unpack(response) {
  const stream = response.body.pipeThrough(new DecompressionStream("gzip"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  let end = bytes.indexOf("\n".charCodeAt(0)) + 1;
  const sizes = JSON.parse(new TextDecoder().decode(bytes.subarray(0, end)));
  return Object.entries(sizes).map(([path, size]) => [path, bytes.subarray(end, (end += size))]);
}

/** Returns call(name, args, buffers), which answers {value} or {error}. `fetchData` must be synchronous. */
export function install(pyodide, packs, dataNames, fetchData) {
  const site = pyodide.runPython("import site; site.getsitepackages()[0]");
  const folders = new Set();
  for (const [path, bytes] of packs.flat()) {
    const folder = path.slice(0, path.lastIndexOf("/") + 1);
    if (!folders.has(folder)) pyodide.FS.mkdirTree(`${site}/${folder}`);
    folders.add(folder);
    pyodide.FS.writeFile(`${site}/${path}`, bytes, { canOwn: true });
  }
  pyodide.setStdin({ stdin: () => null });
  pyodide.runPython("import importlib; importlib.invalidate_caches()");
  const { connect, call } = pyodide.pyimport("kernel");
  connect(dataNames, fetchData);
  return (name, args, buffers = []) => JSON.parse(call(name, JSON.stringify(args), buffers));
}
