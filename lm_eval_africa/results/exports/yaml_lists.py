"""Changing one list in YAML text, and no byte outside the items that go or come."""

import textwrap
from collections.abc import Callable, Sequence
from typing import Any

import yaml


def with_items(text: str, path: Sequence[str | int], goes: Callable[[Any], bool], whole: Any) -> str:
    """`text` with new items at the end of the list at `path`, less the old ones for which `goes` is true.

    `whole` is what an empty text would become: it holds the new items at that path.
    """
    changed = _edited(text, path, goes, whole)
    if yaml.safe_load(changed) != _expected(yaml.safe_load(text), path, goes, whole):
        raise ValueError("its anchors or layout do not let entries be added in place")
    return changed


def _expected(old: Any, path: Sequence[str | int], goes: Callable[[Any], bool], whole: Any) -> Any:
    """The same change, made to the parsed document."""
    if not path:
        return [item for item in old or [] if not goes(item)] + whole
    if not old:
        return whole
    key, changed = path[0], old.copy()
    changed[key] = _expected(old[key] if isinstance(key, int) else old.get(key), path[1:], goes, whole[key])
    return changed


def _edited(text: str, path: Sequence[str | int], goes: Callable[[Any], bool], whole: Any) -> str:
    node, old = yaml.compose(text), yaml.safe_load(text)
    for key in path:
        if _is_empty(node):
            break
        if _child(node, key) is None:
            return _append(text, node, {key: whole[key]})
        node, old, whole = _child(node, key), old[key], whole[key]
    if _is_empty(node):
        return _put(text, node, whole)
    if not isinstance(node, yaml.SequenceNode):
        raise TypeError("a list was expected")
    going = [item for item, value in zip(node.value, old, strict=True) if goes(value)]
    if node.flow_style:
        kept = [text[item.start_mark.index : item.end_mark.index] for item in node.value if item not in going]
        return _replace(text, node, f"[{', '.join([*kept, *map(_flow, whole)])}]")
    text = _append(text, node, whole)
    for item in reversed(going):
        text = text[: _start_of_item(text, item)] + text[_end_of_line(text, item) :]
    return text


def _child(node: Any, key: str | int) -> yaml.Node | None:
    if isinstance(key, int) and isinstance(node, yaml.SequenceNode):
        return node.value[key]
    if isinstance(key, str) and isinstance(node, yaml.MappingNode):
        return next((value for name, value in node.value if name.value == key), None)
    raise TypeError(f"a {'list' if isinstance(key, int) else 'map'} was expected")


def _is_empty(node: yaml.Node | None) -> bool:
    return node is None or not node.value or node.tag.endswith(":null")


def _put(text: str, node: yaml.Node | None, value: Any) -> str:
    """In the place of nothing, of `[]` or of `{}`."""
    if node is not None and text[: node.start_mark.index].rpartition("\n")[2].strip():
        return _replace(text, node, _flow(value) if node.end_mark.index > node.start_mark.index else f" {_flow(value)}")
    rest = text if node is None else _replace(text, node, "")
    return _ended(rest if rest.strip() else "", text) + _block(value, node.start_mark.column if node else 0, text)


def _append(text: str, node: Any, value: Any) -> str:
    if node.flow_style:
        after = node.start_mark.index + 1
        return f"{text[:after]}{_flow(value)[1:-1]}, {text[after:]}"
    end = _end_of_line(text, node)
    # A list's own mark lies at its first dash, and a map's at its first key.
    return _ended(text[:end], text) + _block(value, node.start_mark.column, text) + text[end:]


def _replace(text: str, node: yaml.Node, new: str) -> str:
    return text[: node.start_mark.index] + new + text[node.end_mark.index :]


def _start_of_item(text: str, item: yaml.Node) -> int:
    return text.rfind("\n", 0, text.rindex("-", 0, item.start_mark.index)) + 1


def _end_of_line(text: str, node: Any) -> int:
    """After the last line that holds a part of the node. A block's own end mark lies beyond the comments below it."""
    while isinstance(node, yaml.CollectionNode) and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
    return text.find("\n", node.end_mark.index - 1) + 1 or len(text)


def _line_end(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _ended(part: str, text: str) -> str:
    return part if not part or part.endswith("\n") else part + _line_end(text)


def _block(value: Any, column: int, text: str) -> str:
    lines = yaml.dump(value, Dumper=_Dumper, sort_keys=False, allow_unicode=True)
    return textwrap.indent(lines, " " * column).replace("\n", _line_end(text))


def _flow(value: Any) -> str:
    dumped = yaml.dump(value, Dumper=_Dumper, sort_keys=False, allow_unicode=True, default_flow_style=True, width=2**30)
    return dumped.strip()


class _Dumper(yaml.SafeDumper):
    """An anchor of ours could clash with one in the text."""

    def ignore_aliases(self, data: Any) -> bool:
        return True
