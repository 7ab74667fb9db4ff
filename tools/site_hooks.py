"""Hooks for MkDocs: the README as the home page, the API reference, and new pages in the menu."""

import re
from pathlib import Path

from mkdocs.structure.files import File
from public_api import PACKAGES, exported, functions, results

ROOT = Path(__file__).parent.parent
SECTION_OF_FOLDER = {"tutorials": "Tutorials", "performance": "Performance"}
MADE_BY_CALLS = ("ocflogic.Ranking", "ocflogic.Term")  # their constructors are not for users
_LINK = re.compile(r"\[([^\]\n]*)\]\((?!\w+:|#)([^)#\s]+)(#[^)\s]*)?\)")


def on_files(files, config):
    """Add the pages that are made from the README and from the docstrings."""
    pages = {"index.md": (ROOT / "README.md").read_text("utf-8").replace("](docs/", "](")}
    pages["changelog.md"] = (ROOT / "CHANGELOG.md").read_text("utf-8").replace("](docs/", "](")
    sections = {title: items for entry in config.nav for title, items in entry.items()}
    sections["API"][:] = []
    for page, text in _api_pages():
        pages[page] = text
        sections["API"].append(page)
    pages["wide.css"] = ".md-grid { max-width: 72rem; }\n"  # Examples have 100 columns.
    for page, text in pages.items():
        files.append(File.generated(config, page, content=text))
    listed = set(re.findall(r"[\w/.-]+\.md", str(config.nav)))
    for page in sorted({file.src_uri for file in files.documentation_pages()} - listed):
        sections[SECTION_OF_FOLDER.get(page.partition("/")[0], "Reference")].append(page)
    return files


def on_page_markdown(markdown, page, **_):
    """Turn links to files of the clone into their names. Other links are checked by MkDocs."""
    is_from_the_root = page.file.src_uri in ("index.md", "changelog.md")
    folder = ROOT if is_from_the_root else (ROOT / "docs" / page.file.src_uri).parent
    up = "../" * page.file.src_uri.count("/")

    def adapted(link):
        target = (folder / link[2]).resolve()
        if not target.exists() or target.is_relative_to(ROOT / "docs"):
            return link[0]
        generated = {"README.md": "index.md", "CHANGELOG.md": "changelog.md"}.get(target.name)
        return f"[{link[1]}]({up}{generated}{link[3] or ''})" if generated else link[1]

    return _LINK.sub(adapted, markdown)


def on_page_content(html, **_):
    """Drop the backslash that a bar needs in a table's code elsewhere, and that MkDocs keeps."""
    return re.sub(r"(?s)<table>.*?</table>", lambda table: table[0].replace("\\|", "|"), html)


def _api_pages():
    paths = exported()
    for package, title in PACKAGES.items():
        own = [path for path in paths if path.rpartition(".")[0] == package]
        # The classes that do the most come first.
        own.sort(key=lambda path: -len(functions(paths[path])))
        if own:
            yield f"api/{package}.md", _page(title, f"Import these from `{package}`.", own)
    about = "Public calls return these. You need not import them."
    yield "api/results.md", _page("Results", about, results())


def _page(title, about, paths):
    bare = "    options:\n      merge_init_into_class: false\n"
    entries = (
        f"::: {path}\n{bare * (title == 'Results' or path in MADE_BY_CALLS)}\n" for path in paths
    )
    return f"# {title}\n\n{about}\n\n" + "".join(entries)
