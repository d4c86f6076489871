"""The formats that state their meaning, and so give a table with no reading."""

from wilkins_shared.tables.assembly import Key
from wilkins_shared.tables.files.sdd import is_xml, read_sdd
from wilkins_shared.tables.files.source import Source


def read_key(source: Source) -> Key | None:
    """The key in a file that is no workbook, or None if the file is in none of these formats."""
    if is_xml(source.data):
        return Key("SDD", *read_sdd(source.data, source.path))
    return None
