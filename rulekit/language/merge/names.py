"""What a file declares, amends and mentions, as far as its text alone can tell."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeGuard

from attrs import evolve, fields

from rulekit.language import syntax as s
from rulekit.language.merge.wraps import is_wrap
from rulekit.language.syntax.trees import is_name, members, own_name, rewrite
from rulekit.language.syntax.wellformed import row_name
from rulekit.language.syntax.written import File, Item, Remove, Replace, ReplaceLet


def last_name(path: str) -> str:
    return path.rpartition(".")[2]


def parts(file: File) -> Iterator[tuple[str, s.Node]]:
    """Each clause, member and argument that a file writes out, with its path."""
    for item in file.items:
        if isinstance(item, ReplaceLet):
            yield item.path.text, item
        elif not isinstance(item, Remove):
            clause = item.clause if isinstance(item, Replace) else item
            yield from _with_members(clause.path, clause)


def _with_members(path: str, node: s.Node) -> Iterator[tuple[str, s.Node]]:
    yield path, node
    for choice in node.choices if isinstance(node, s.Action) else ():
        yield f"{path}.{choice.name.text}", choice
    for member in members(node):
        yield from _with_members(f"{path}.{own_name(member)}", member)


def declared(file: File) -> set[str]:
    """The names that a file brings in for others to read: of clauses, rows, columns and the points of a graph."""
    names = {last_name(item.path) for item in file.items if isinstance(item, s.Clause) and not _is_member(item)}
    for node in _nodes(file.items):
        if isinstance(node, s.Table):
            names.update(map(row_name, node.rows), (column.name.text for column in node.columns))
        elif isinstance(node, s.GraphBoard):
            names.update(point.text for line in node.lines for point in line)
    return names


def local(file: File) -> set[str]:
    """The names of its members, inputs, arguments and loops."""
    inside = nodes(file)
    names = {node.name.text for node in inside if isinstance(node, s.Let | s.Loop | s.Input | s.Choice)}
    return names | {last_name(node.path) for node in inside if isinstance(node, s.Step | s.Require | s.Scenario)}


def mentioned(file: File) -> set[str]:
    """Every name in a file, whatever it stands for."""
    names = set()
    for node in nodes(file):
        if isinstance(node, s.Name | s.Path):
            names.update(node.text.split("."))
        elif isinstance(node, s.Clause):
            names.update(node.path.partition("@")[0].split("."))
            names.update(re.findall(r"\{([\w・]+)\}", node.sentence or ""))
    return names


def paths(file: File) -> set[str]:
    """The members that it names without amending them: after `during` and `finish`, and in `refused`."""
    inside = _nodes((*file.items, *file.scenarios))
    found = {node.text for node in inside if isinstance(node, s.Path)}
    for node in inside:
        if isinstance(node, s.Call) and is_name(node.callee, "refused"):
            found.update(clause.span.text for clause in node.arguments[1:])
    return found


def assigned(file: File) -> set[str]:
    """The vars and zones that its statements change, by their last names."""
    targets = [node.target for node in _nodes(file.items) if isinstance(node, s.Assign)]
    targets += [node.zone for node in _nodes(file.items) if isinstance(node, s.Put)]
    stores = (target.callee if isinstance(target, s.Call) else target for target in targets)
    names = (store.name if isinstance(store, s.Field) else store for store in stores)
    return {name.text for name in names if isinstance(name, s.Name)}


def removed(file: File) -> set[str]:
    return {path.text for item in file.items if isinstance(item, Remove) for path in item.paths}


def rewritten(file: File) -> set[str]:
    """The paths that it removes, or replaces without `old`."""
    paths = removed(file)
    for item in file.items:
        if isinstance(item, Replace) and not is_wrap(item.clause):
            paths.add(item.clause.path)
        elif isinstance(item, ReplaceLet):
            paths.add(item.path.text)
    return paths


def amended(file: File) -> set[str]:
    """The paths that it removes, replaces or wraps, and those of the members that it adds."""
    paths = rewritten(file)
    paths.update(item.clause.path for item in file.items if isinstance(item, Replace))
    paths.update(item.path for item in file.items if _is_member(item))
    return paths


def renamed(file: File, names: Mapping[str, str], *, everywhere: bool = False) -> File:
    """Only the clauses are changed, unless `everywhere` is set."""

    def respelled(path: str) -> str:
        return ".".join(names.get(word, word) for word in path.split("."))

    def change(node: s.Node) -> s.Node | None:
        if isinstance(node, s.Name | s.Path):
            return evolve(node, text=respelled(node.text))
        if not isinstance(node, s.Clause):
            return None
        sentence = node.sentence and re.sub(r"(?<=\{)[\w・]+(?=\})", lambda word: respelled(word[0]), node.sentence)
        if (respelled(node.path), sentence) == (node.path, node.sentence):
            return None
        return rewrite(evolve(node, path=respelled(node.path), sentence=sentence), change)

    parts: dict[str, Any] = _bodies(file) if everywhere else {"items": file.items}
    return evolve(file, **{name: rewrite(part, change) for name, part in parts.items()}) if names else file


def nodes(file: File, *, scenarios: bool = True) -> list[s.Node]:
    """All that stands under the header and the `use` lines."""
    return _nodes(root for name, part in _bodies(file).items() if scenarios or name != "scenarios" for root in part)


def _bodies(file: File) -> dict[str, Any]:
    parts = {part.name: getattr(file, part.name) for part in fields(File) if part.name != "uses"}
    return {name: part for name, part in parts.items() if isinstance(part, tuple) and part and _is_node(part[0])}


def _is_node(thing: object) -> bool:
    return isinstance(thing, s.Node)


def _is_member(item: Item) -> TypeGuard[s.Clause]:
    return isinstance(item, s.Step | s.Require) and "." in item.path


def _nodes(roots: Iterable[s.Node]) -> list[s.Node]:
    return [node for root in roots for node in s.walk(root)]
