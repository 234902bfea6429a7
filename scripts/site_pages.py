"""A hook for MkDocs, which gives a page to each file outside docs/ that a document links to.

So the documents need only the links that work in a checkout.
"""

import os
import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.pages import Page

ROOT = Path(__file__).resolve().parent.parent
DOCS = ROOT / "docs"
TOP_PAGES = {ROOT / "README.md": "index.md", ROOT / "CONTRIBUTING.md": "contributing.md"}
RELATIVE_LINK = re.compile(r"(?<=\]\()(?![a-z]+:)[^)#\s]+")


def page_of(path: Path) -> str:
    if path.is_relative_to(DOCS):
        return path.relative_to(DOCS).as_posix()
    # MkDocs leaves out what starts with a dot.
    return TOP_PAGES.get(path, f"source/{path.relative_to(ROOT)}.md".replace("/.", "/dot-"))


def links_in(document: Path) -> set[Path]:
    text = document.read_text(encoding="utf-8")
    return {(document.parent / link).resolve() for link in RELATIVE_LINK.findall(text)}


def listing(path: Path) -> str:
    """A file's text, or that of each file of a folder."""
    text = f"# {path.relative_to(ROOT)}\n"
    for file in sorted(path.iterdir()) if path.is_dir() else [path]:
        if file.is_file() and file.suffix not in {".npy", ".tosa"}:
            text += f"\n## {file.name}\n" * path.is_dir()
            text += f"\n````\n{file.read_text(encoding='utf-8')}````\n"
    return text


def on_files(files: Files, config: MkDocsConfig) -> Files:
    for path, page in TOP_PAGES.items():
        files.append(File.generated(config, page, content=path.read_text(encoding="utf-8")))
    linked = set().union(*map(links_in, [*TOP_PAGES, *DOCS.rglob("*.md")]))
    for path in sorted(linked - TOP_PAGES.keys()):
        if path.exists() and not path.is_relative_to(DOCS):
            hidden = InclusionLevel.NOT_IN_NAV
            files.append(
                File.generated(config, page_of(path), content=listing(path), inclusion=hidden)
            )
    return files


def on_page_markdown(markdown: str, page: Page, **_: object) -> str:
    name = page.file.src_uri
    if name.startswith("source/"):
        return markdown
    folder = ROOT if name in TOP_PAGES.values() else (DOCS / name).parent

    def on_site(link: re.Match[str]) -> str:
        return os.path.relpath(page_of((folder / link[0]).resolve()), Path(name).parent)

    return RELATIVE_LINK.sub(on_site, markdown)
