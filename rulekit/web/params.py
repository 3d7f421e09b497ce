"""Which params go with a variant, as its house rules come and go."""

from collections.abc import Mapping
from typing import Any

from attrs import evolve

from rulekit.errors import LoadError
from rulekit.language import Variant, load_rules
from rulekit.language.syntax import Param
from rulekit.present.table.looks import short_name


def with_known_params(variant: Variant) -> Variant:
    """Without the params of house rules that it no longer has."""
    return evolve(variant, params=known_among(variant, variant.params))


def known_among(variant: Variant, params: Mapping[str, Any]) -> dict[str, Any]:
    """Those that the variant's files declare, and those that set cells of their tables."""
    cell_free = evolve(variant, params={name: value for name, value in variant.params.items() if "." not in name})
    declared = {short_name(param.path) for param in load_rules(cell_free).of(Param)}
    return {
        name: value
        for name, value in params.items()
        if short_name(name.partition("@")[0]) in declared or ("." in name and _sets_a_cell(cell_free, name, value))
    }


def _sets_a_cell(variant: Variant, name: str, value: Any) -> bool:
    try:
        return name in load_rules(evolve(variant, params={**variant.params, name: value})).cells
    except LoadError:
        return False
