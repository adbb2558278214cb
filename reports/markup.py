"""Building HTML so that text is escaped unless it was built here."""

import html
from collections.abc import Iterable
from typing import Union

from .safe import printable

Content = Union[str, None, Iterable["Content"]]  # noqa: UP007  A forward reference cannot take part in a | union.


class Markup(str):
    """HTML that is safe as it stands."""


def element(name: str, *children: Content, **attributes: object) -> Markup:
    """An element. In an attribute's name, an underscore stands for a hyphen, and a last one is dropped."""
    written = "".join(
        f' {attribute.rstrip("_").replace("_", "-")}="{html.escape(printable(str(value)))}"'
        for attribute, value in attributes.items()
    )
    return Markup(f"<{name}{written}>{_joined(children)}</{name}>")


def _joined(content: Content) -> str:
    if isinstance(content, Markup):
        return content
    if isinstance(content, str):
        return html.escape(printable(content, multiline=True))
    return "".join(map(_joined, content or ()))
