"""Naming a variant: `kaisen+torpedo-limit:torpedoes=12`, paths, and TOML files."""

import operator
import os
import re
import unicodedata
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import tomli_w
from attrs import evolve, field, frozen

from rulekit.errors import fault
from rulekit.files import PathLike, bundled, read_toml, structure
from rulekit.language.merge.catalogue import find_in, listing
from rulekit.source import Diagnostic, normalised

FORMAT = 1
Value = int | bool | str

_SHAPE = "A variant is written game+rule+rule:param=value,param=value."
_JOINS = re.compile(r"[+＋:：]|\Z")
_SETTING = r"\s*[\w・･.]+\s*(?:[@＠]\s*\w+\s*)?[=＝]"
_LONGEST_SPEC = 10_000


def _names(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(names)


def _values(params: Mapping[str, Value]) -> Mapping[str, Value]:
    return dict(params)


@frozen
class Variant:
    """A game, house rules and params. A game or a rule is a name, or a path from the working directory."""

    game: str
    rules: tuple[str, ...] = field(default=(), converter=_names)
    params: Mapping[str, Value] = field(factory=dict, converter=_values, hash=False)
    warnings: tuple[Diagnostic, ...] = field(
        default=(), eq=False, repr=False, kw_only=True
    )  # of the file that named it

    def __str__(self) -> str:
        words = (f"{name}={spelled(value)}" for name, value in self.params.items())
        return "+".join((self.game, *self.rules)) + (f":{','.join(words)}" if self.params else "")

    def to_toml(self, folder: PathLike | None = None) -> str:
        """The text of a variant file. Its paths start from `folder`, where it is to be saved, or else are absolute."""

        def rebased(value: Value) -> Value:
            if not (isinstance(value, str) and is_path(value)):
                return value
            return _as_path(_seen_from(folder, value)).replace(os.sep, "/")

        table: dict[str, Any] = {"format": FORMAT, "game": rebased(self.game), "rules": list(map(rebased, self.rules))}
        if self.params:
            table["params"] = {name: rebased(value) for name, value in self.params.items()}
        return tomli_w.dumps(table)


@frozen
class _VariantFile:
    game: str
    rules: tuple[str, ...] = ()
    params: dict[str, int | bool | str] = field(factory=dict)


def _seen_from(folder: PathLike | None, path: str) -> str:
    try:
        return os.path.abspath(path) if folder is None else os.path.relpath(path, folder)
    except ValueError:  # on Windows, no path leads from one drive to another
        return os.path.abspath(path)


def spelled(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def is_path(word: str) -> bool:
    """No name has a dot or a slash."""
    return any(mark in word for mark in "./\\") and not re.fullmatch(r"[-+\d.eE]+", word)


def parse_variant(
    spec: "PathLike | Variant",
    rules: Iterable[PathLike] = (),
    params: Mapping[str, Value | PathLike] | None = None,
    *,
    folder: PathLike | None = None,
) -> Variant:
    """The variant that `spec` names, with more `rules` and `params`. Relative paths start from `folder`, if given."""
    return _parse(spec, rules, params, os.fspath(folder or ""), files=True)


def _parse(
    spec: object, rules: Iterable[PathLike], params: Mapping[str, Any] | None, folder: str, files: bool
) -> Variant:
    if isinstance(spec, Variant):
        base = spec
    else:
        first, *others, settings = _split(spec, folder) if isinstance(spec, str) else (_word(spec, folder), "")
        if first.lower().endswith(".toml"):
            if not files:
                raise fault(f"A variant file cannot name another, as it does `{first}`.")
            base = _read(first)
        else:
            base = _with_its_game(first)
        base = _extended(base, others, _settings(settings, folder))
    if isinstance(rules, str | os.PathLike):
        rules = [rules]
    if not isinstance(rules, Iterable) or not isinstance(params or {}, Mapping):
        raise fault("`rules` is a list of names or paths, and `params` is a dict.")
    more = {_param_name(name): _value(name, value, folder) for name, value in (params or {}).items()}
    return _extended(base, [_word(rule, folder) for rule in rules], more)


def _extended(variant: Variant, rules: Iterable[str], params: Mapping[str, Value]) -> Variant:
    return evolve(variant, rules=tuple(dict.fromkeys((*variant.rules, *rules))), params={**variant.params, **params})


def _read(path: str) -> Variant:
    table, source = read_toml(path)
    file = structure(table, source, _VariantFile, version=FORMAT)
    variant = _parse(file.game, file.rules, file.params, os.path.dirname(path), files=False)
    return evolve(variant, warnings=source.warnings)


def _with_its_game(word: str) -> Variant:
    """A lone house rule file means its game plus it."""
    header = listing(Path(word)) if is_path(word) else None
    if header is None or header.amends is None:
        return Variant(word)
    beside = find_in(Path(word).parent, header.amends)
    own = beside and not beside.resolve().is_relative_to(bundled("variants"))
    return Variant(_as_path(str(beside)) if own else header.amends, (word,))


def _split(spec: str, folder: str) -> list[str]:
    """The game, the rules, and last the text of the params. A real file's path is kept whole, `+` and `:` and all."""
    if len(spec) > _LONGEST_SPEC:
        raise fault(f"This variant's name is too long: the limit is {_LONGEST_SPEC:,} characters.")
    words = []
    rest = spec
    while True:
        ends = [
            join.start()
            for join in _JOINS.finditer(rest)
            if not re.match(
                r"\s*[A-Za-z]:[\\/]",
                rest[: join.end() + 1],
            )
            or join.start() > 2
        ]
        files = (end for end in reversed(ends) if is_path(rest[:end]) and os.path.isfile(_word(rest[:end], folder)))
        end = next(files, ends[0])
        if not rest[:end].strip():
            raise fault(f"A name is missing in `{spec}`." if spec.strip() else "No game is named.", hint=_SHAPE)
        words.append(_word(rest[:end], folder))
        if rest[end : end + 1] not in ("+", "＋"):
            return [*words, rest[end + 1 :]]
        rest = rest[end + 1 :]


def _settings(text: str, folder: str) -> dict[str, Value]:
    params: dict[str, Value] = {}
    for setting in re.split(rf"[,，、](?={_SETTING}|\s*\Z)", text):
        if not setting.strip():
            continue
        name, _, value = setting.replace("＝", "=", 1 - ("=" in setting)).partition("=")
        if not re.match(_SETTING, setting) or not value.strip():
            raise fault(f"`{setting.strip()}` does not give a param a value.", hint=_SHAPE)
        if _param_name(name) in params:
            raise fault(f"The param `{_param_name(name)}` is set twice.")
        found = params[_param_name(name)] = _value(name, value, folder)
        if isinstance(found, str) and re.search(r".[+,:]", found) and not os.path.isfile(found) and not is_path(found):
            raise fault(f"`{value.strip()}` is not one value for `{name.strip()}`.", hint=_SHAPE)
    return params


def _param_name(name: object) -> str:
    if not isinstance(name, str):
        raise fault(f"A param's name is a text, not {name!r}.")
    return "".join(unicodedata.normalize("NFKC", name).split())


def _value(name: str, value: object, folder: str) -> Value:
    if isinstance(value, bool):
        return value
    if hasattr(value, "__index__"):
        number = operator.index(value)
        if abs(number) >= 10**30:
            raise fault(f"The value of `{name}` is far too large.")
        return number
    if not isinstance(value, str | os.PathLike):
        raise fault(
            f"The param `{name}` cannot be {value!r}.",
            hint="A value is a whole number, true or false, a name or a path.",
        )
    word = _word(value, folder)
    if re.fullmatch(r"[-+−]?\d{1,30}", word):
        return int(word.replace("−", "-"))
    return {"true": True, "false": False}.get(word.lower(), word)


def _word(given: object, folder: str) -> str:
    """A name in its plain form, or a path as seen from the working directory."""
    if not isinstance(given, str | os.PathLike):
        raise fault(f"A game or a rule is given by its name or its path, not as {given!r}.")
    word = os.fsdecode(given).strip() if isinstance(given, str) else _as_path(os.fsdecode(given))
    if "\0" in word:
        raise fault("A name or a path cannot hold a null character.")
    if not is_path(word):
        return normalised(word)
    word = os.path.expanduser(word)
    # A path may have been written on Windows, or on a Mac, which stores accents and voicing marks apart.
    spellings = [word, *(unicodedata.normalize(form, word.replace("\\", "/")) for form in ("NFC", "NFD", "NFKC"))]
    word = next((path for path in spellings if os.path.exists(os.path.join(folder, path))), word)
    return _as_path(os.path.join(folder, word.removeprefix("./"))) if folder else word


def _as_path(path: str) -> str:
    return path if is_path(path) else os.path.join(".", path)
