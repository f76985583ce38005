"""Sphinx extension: run widgets, cells and exercises on the published page, with no server."""

import re
import shutil
from html import escape
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.config import Config

from web.live import assets, licences, progress, workbook

# What to do if even the first script is missing, as it is for a cached page after a republish.
ON_ERROR = escape(
    "window.addEventListener('load', () => "
    "document.querySelectorAll('.live-widget, .live-exercise, .live-cell').forEach((slot) => {"
    "slot.dataset.state = 'failed';"
    "(slot.querySelector('.live-notice') ?? slot.querySelector('.live-actions')).innerHTML = "
    "'This did not load. <button type=button onclick=location.reload()>Retry</button>'; }))"
)


def configure(app: Sphinx, config: Config) -> None:
    built = assets.build()
    # Pages name these folders. As a setting, a change of name makes Sphinx write every page again.
    config.live_folders = {kind: str(folder) for kind, folder in vars(built).items()}
    config.mathjax_path = f"live/{built.mathjax.name}/tex-chtml.js"
    config.nb_ipywidgets_js = {}
    config.templates_path = [*config.templates_path, str(Path(__file__).with_name("templates"))]


def remove_unused(app: Sphinx, config: Config) -> None:
    """Jupyter Book always loads these. Their files hold up every page, and thebe's throw an error."""
    unused = re.compile(r"thebe|togglebutton|sphinx.design|design-tabs")
    for listeners in list(app.events.listeners.values()):
        for listener in list(listeners):
            if unused.search(getattr(listener.handler, "__module__", "")):
                app.disconnect(listener.id)
    styles, scripts = app.registry.css_files, app.registry.js_files
    styles[:] = [entry for entry in styles if not unused.search(entry[0])]
    scripts[:] = [entry for entry in scripts if not unused.search(entry[0] or "")]


def add_scripts(
    app: Sphinx, pagename: str, template: str, context: dict[str, Any], doctree: nodes.document | None
) -> None:
    folder = "live/" + Path(app.config.live_folders["book"]).name
    app.add_css_file(f"{folder}/live.css")
    source = context["pathto"](f"_static/{folder}/page.js", True)
    widgets = " data-widgets" if ' class="live-widget" ' in context.get("body", "") else ""
    # Ahead of the style sheets, so that Python starts while the page is still being laid out.
    script = f'<script async fetchpriority="high" src="{source}"{widgets} onerror="{ON_ERROR}"></script>'
    context["metatags"] = script + progress.exercises_by_page(app) + context.get("metatags", "")


def copy_assets(app: Sphinx) -> list[tuple[str, dict[str, Any], str]]:
    """Publish this build's folders, and no others."""
    target = Path(app.outdir) / "_static" / "live"
    shutil.rmtree(target, ignore_errors=True)
    for folder in map(Path, app.config.live_folders.values()):
        shutil.copytree(folder, target / folder.name)
    return []


def licence_page(app: Sphinx) -> list[tuple[str, dict[str, Any], str]]:
    notices = licences.notices(Path(app.config.live_folders["python"]))
    return [("licences", {"title": "Software licences", "notices": notices}, "licences.html")]


def setup(app: Sphinx) -> dict[str, Any]:
    app.add_config_value("live_folders", {}, "html")
    app.connect("config-inited", configure)
    app.connect("config-inited", remove_unused)
    app.connect("html-page-context", add_scripts)
    app.connect("html-collect-pages", copy_assets)
    app.connect("html-collect-pages", licence_page)
    app.connect("doctree-read", progress.note_cells)
    app.connect("html-collect-pages", progress.progress_page)
    app.connect("html-collect-pages", workbook.page)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
