"""One self-contained HTML page. Everything put into it is escaped here."""

import base64
from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path

STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; max-width: 70rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse; display: block; overflow-x: auto }
th, td { text-align: left; white-space: nowrap;
         padding: .25rem .9rem .25rem 0; border-bottom: 1px solid #ddd }
img { max-width: 100% }
"""


class Page:
    def __init__(self, title: str) -> None:
        self._parts = [
            '<!doctype html><html lang="en"><meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width">',
            f"<title>{escape(title)}</title><style>{STYLE}</style>",
        ]
        self.text(title, "h1")

    def text(self, words: str, tag: str = "p") -> None:
        self._parts.append(f"<{tag}>{escape(words)}</{tag}>")

    def table(self, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
        self._parts.append("<table>")
        for tag, cells in [("th", header), *(("td", row) for row in rows)]:
            self._parts.append(
                "<tr>" + "".join(f"<{tag}>{escape(c)}</{tag}>" for c in cells) + "</tr>"
            )
        self._parts.append("</table>")

    def picture(self, path: Path, description: str) -> None:
        data = base64.b64encode(path.read_bytes()).decode()
        self._parts.append(f'<img alt="{escape(description)}" src="data:image/png;base64,{data}">')

    def write(self, path: Path) -> None:
        path.write_text("\n".join([*self._parts, "</html>\n"]), "utf-8")
