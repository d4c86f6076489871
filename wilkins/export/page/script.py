"""Joins the page's JavaScript modules into one script, since a page on disk cannot import any."""

import posixpath
import re
from collections.abc import Mapping
from pathlib import Path

# The only forms that the page's modules use. Any other is left in place, where it is a syntax error.
_IMPORT = re.compile(r'^import (\{[\w\s,$]+\}) from "([./\w]+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export (?=(?:const|class|function|async function) ([\w$]+))", re.MULTILINE)


def joined_script(folder: Path, entry: str, stand_ins: Mapping[str, str]) -> str:
    """Each module keeps its own scope and follows those that it imports. `stand_ins` replaces some."""
    modules: dict[str, str] = {}

    def add(name: str) -> None:
        def link(statement: re.Match[str]) -> str:
            imported = posixpath.normpath(posixpath.join(posixpath.dirname(name), statement[2]))
            if (imported := stand_ins.get(imported, imported)) not in modules:
                add(imported)
            return f'const {statement[1]} = modules["{imported}"];'

        source = _IMPORT.sub(link, (folder / name).read_text("utf-8"))
        body, exports = _EXPORT.sub("", source), ", ".join(_EXPORT.findall(source))
        modules[name] = f'modules["{name}"] = (() => {{\n{body}return {{ {exports} }};\n}})();\n'

    add(entry)
    return "\n".join(['\n"use strict";\nconst modules = {};\n', *modules.values()])
