"""A game's names, as they are shown in the language in force."""

import re

from rulekit.i18n import N_, _
from rulekit.language.rules import Rules

_NAME = re.compile(r"[^\s{},]+")
_BUILT_IN = {"cell": N_("cell"), "seat": N_("seat"), "direction": N_("direction"), "int": N_("number")}


def called(rules: Rules, name: str) -> str:
    """One name, for reading."""
    word = rules.called(name)
    return _(_BUILT_IN[name]) if word == name and name in _BUILT_IN else word.replace("_", " ")


def typeable(rules: Rules, text: object) -> str:
    """A move, a report or a value, name by name. It can be typed back as it stands."""
    return _NAME.sub(lambda name: rules.called(name[0]).replace(" ", "_"), str(text))


def said(rules: Rules, text: object) -> str:
    """As `typeable`, but for reading."""
    return typeable(rules, text).replace("_", " ")
