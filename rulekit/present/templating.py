"""Jinja2, set up so that users' text stays text."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from rulekit import i18n
from rulekit.source import printable


@cache
def html_environment(package: str) -> Environment:
    """For the `templates` folder of a package. Every value is escaped, and its control characters are spelled out."""
    environment = Environment(
        loader=PackageLoader(package),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.globals.update(_=i18n._, ngettext=i18n.ngettext, pgettext=i18n.pgettext, language=i18n.language)
    return environment
