// node compile.js ARCHIVE STDLIB OPTIMIZE: replace each .py in a zip archive by its .pyc.
import { readFileSync, writeFileSync } from "node:fs";
import { loadPyodide } from "pyodide";

const [archive, stdLibURL, optimize] = process.argv.slice(2);
const pyodide = await loadPyodide({ stdLibURL });
pyodide.FS.writeFile("source.zip", readFileSync(archive));
pyodide.runPython(`
import marshal
import site
from importlib.util import MAGIC_NUMBER
from zipfile import ZipFile

with ZipFile("source.zip") as source, ZipFile("compiled.zip", "w") as compiled:
    for name in source.namelist():
        content = source.read(name)
        if name.endswith(".py"):
            name += "c"
            path = f"{site.getsitepackages()[0]}/{name}"  # so that a package's frames match its __file__
            code = compile(content, path, "exec", dont_inherit=True, optimize=${optimize})
            content = MAGIC_NUMBER + bytes(12) + marshal.dumps(code)
        compiled.writestr(name, content)
`);
writeFileSync(archive, pyodide.FS.readFile("compiled.zip"));
