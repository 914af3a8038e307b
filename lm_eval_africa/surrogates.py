"""Half a surrogate pair, which JSON can spell and no UTF-8 file can hold, becomes U+FFFD."""

import re

# An escaped backslash and a whole pair are matched first, so that only a half is left for the group.
_ESCAPES = re.compile(
    r"\\\\|\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}|(\\u[dD][89a-fA-F][0-9a-fA-F]{2})"
)


def encodable(text: str) -> str:
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def with_whole_characters(json_text: str) -> str:
    """For JSON that has not been parsed yet."""
    if "\\ud" not in json_text and "\\uD" not in json_text:
        return json_text
    return _ESCAPES.sub(lambda found: r"\ufffd" if found[1] else found[0], json_text)
