"""A user's YAML file, checked against a schema. Every error names the file and the line."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import yaml

from lm_eval_africa.errors import UserError, unknown
from lm_eval_africa.files.reading import read_text

T = TypeVar("T")

MAX_YAML_BYTES = 2**20


class _UniqueKeys(yaml.constructor.BaseConstructor):
    """PyYAML would keep the last of two equal keys, and lose the first without a word."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            name = str(key.value).lower()
            if name in seen:
                raise yaml.MarkedYAMLError(problem=f"the key {key.value} stands twice", problem_mark=key.start_mark)
            seen.add(name)
        return super().construct_mapping(node, deep)


class TypedLoader(_UniqueKeys, yaml.SafeLoader):
    """Numbers and booleans are what they look like."""


class TextLoader(_UniqueKeys, yaml.BaseLoader):
    """Every value is text until the schema says otherwise, so that a label may be `no` or `1`."""


# For our own files: ten times as fast, but deep nesting would crash the process.
QuickTextLoader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


class YamlFile:
    def __init__(self, path: Path, loader: Any) -> None:
        self.path = path
        self._text = read_text(path, MAX_YAML_BYTES)
        try:
            content = yaml.load(self._text, loader)
        except yaml.MarkedYAMLError as error:
            # Not the error's own text, which quotes the line, and that may hold a key.
            is_in_a_block = "block" in (error.context or "")
            mark = error.problem_mark if is_in_a_block else error.context_mark or error.problem_mark
            line = mark.line + 1 if mark else 1
            fix = "Mend the YAML there. A value that opens with { or holds : needs quotes."
            raise UserError(f"{path}, line {line}: {error.problem}. {fix}") from None
        except (yaml.YAMLError, RecursionError):
            content = None
        if not isinstance(content, dict):
            raise UserError(f"{path} is not a map of keys in YAML. Write it as `key: value` lines.")
        self.content = lower_keys(content)

    def line_of(self, key: str) -> int | None:
        """The first that has this key."""
        found = re.search(rf"^[^#\n]*?(?<!\w){re.escape(key)}[\"']? *:", self._text, re.IGNORECASE | re.MULTILINE)
        return self._text.count("\n", 0, found.start()) + 1 if found else None

    def error(self, key: str, message: str) -> UserError:
        line = self.line_of(key)
        return UserError(f"{self.path}, line {line}: {message}" if line else f"{self.path}: {message}")

    def check_keys(self, given: Iterable[str], known: Iterable[str], what: str = "key") -> None:
        known = list(known)
        for key in given:
            if key not in known:
                raise self.error(key, unknown(what, key, known))

    def convert(self, content: dict[str, Any], schema: type[T], hints: dict[str, str]) -> T:
        """`hints` says, for a key, how to write its value."""
        try:
            return msgspec.convert(content, schema, strict=False)
        except msgspec.ValidationError as error:
            # msgspec names the place as `$.key`, or the key that is missing as field `key`.
            named = re.search(r"`\$\.(\w+)", str(error)) or re.search(r"field `(\w+)`", str(error))
            key = named[1] if named else ""
            hint = f" Write it as in `{key}: {hints[key]}`." if key in hints else ""
            raise self.error(key, f"{error}.{hint}".replace("`$.", "`")) from None


def lower_keys(mapping: dict[Any, Any]) -> dict[str, Any]:
    return {str(key).strip().lower(): value for key, value in mapping.items()}
