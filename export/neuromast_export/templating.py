"""Fill in the `${name}` places of the files that ship with the packages."""

import re
from importlib import resources


def filled(package: str, path: str, **values: object) -> str:
    """Return a file of `package` with its places filled. Other uses of `$` stay as they are."""
    text = (resources.files(package) / path).read_text("utf-8")
    return re.sub(r"\$\{(\w+)\}", lambda place: str(values.get(place[1], place[0])), text)
