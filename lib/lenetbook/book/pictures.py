"""Put an author's pictures inside the text, so that a notebook needs no other file."""

import mimetypes
import re
from base64 import b64encode
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from lenetbook.book.blocks import MARKDOWN, Block, SourceError, Text, rewritten

ADDRESS = re.compile(r"(\]\( *|^ *\[[^]]+\]: *)(<[^>]+>|(?:[^\s()]|\([^\s()]*\))+)", re.MULTILINE)


def with_pictures(blocks: list[Block], folder: Path) -> list[Block]:
    """As data: addresses, because Colab shows no attachments."""

    def embedded(block: Block) -> Block:
        if isinstance(block, Text) and "![" in block.markdown:
            return replace(block, markdown=_embedded(block, folder))
        return block

    return rewritten(blocks, embedded)


def _embedded(text: Text, folder: Path) -> str:
    inline = [child for token in MARKDOWN.parse(text.markdown) for child in token.children or []]
    pictures = {unquote(str(token.attrs["src"])) for token in inline if token.type == "image"}

    def embed(found: re.Match[str]) -> str:
        name = unquote(found[2].strip("<>"))
        if name not in pictures or re.match("https?:|data:", name):
            return found[0]
        kind = mimetypes.guess_type(name)[0] or ""
        if not kind.startswith("image/") or not (folder / name).is_file():
            line = text.line + text.markdown[: found.start()].count("\n")
            raise SourceError(line, f"there is no picture at {folder / name}")
        return f"{found[1]}data:{kind};base64,{b64encode((folder / name).read_bytes()).decode()}"

    return ADDRESS.sub(embed, text.markdown)
