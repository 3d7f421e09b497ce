"""Other names are read before the merge, and sentences are swapped after it. So neither changes a fingerprint."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from attrs import evolve, fields

from rulekit import hooks
from rulekit.errors import fault
from rulekit.files import is_bundled
from rulekit.language import syntax as s
from rulekit.language.merge import names
from rulekit.language.rules import Origin, Rules
from rulekit.language.syntax.trees import deep_recursion, rewrite
from rulekit.language.syntax.written import File, Replace
from rulekit.language.translation.glossary import Glossary


def with_own_names(file: File, seen: Iterable[File], glossary: Glossary) -> File:
    """A file in which 戦艦 has become `warship`. A word that means something already keeps that meaning."""
    if not glossary.paths or is_bundled(file.location):
        return file
    others = [other for other in seen if other is not file]
    theirs = set[str]().union(*(names.mentioned(other) | names.declared(other) for other in others))
    replaced = {names.last_name(item.clause.path) for item in file.items if isinstance(item, Replace)}
    own = (names.declared(file) | names.local(file)) - replaced
    new_names = {}
    for word in sorted(names.mentioned(file) - own - theirs - set(hooks.built_in_names())):
        meant = glossary.meant(word)
        meant = [name for name in meant if name in theirs | own] or meant
        if len(meant) > 1:
            place = next((node.span for node in names.nodes(file) if word in node.span.text.split(".")), None)
            raise fault(
                f"`{word}` is another name for both `{meant[0]}` and `{meant[1]}`.", place, "Write one of those."
            )
        if meant:
            new_names[word] = meant[0]
    with deep_recursion():
        return names.renamed(file, new_names, everywhere=True)


def in_the_language(rules: Rules, glossary: Glossary) -> Rules:
    """The rules with each sentence that has a translation swapped for that."""
    sentences = glossary.spoken.sentences
    if not sentences:
        return evolve(rules, glossary=glossary)

    @cache  # a part that the merge has shared between several places stays one node
    def change(node: s.Node) -> s.Node:
        rebuilt = rewrite(node, lambda part: None if part is node else change(part))
        new: dict[str, Any] = {"sentence": sentences.get(getattr(node, "sentence", ""))}
        return evolve(rebuilt, **new) if new["sentence"] else rebuilt

    def swapped(thing: Any) -> Any:
        return evolve(thing, **{part.name: rewrite(getattr(thing, part.name), change) for part in fields(type(thing))})

    origins: dict[Origin, Origin] = {
        origin: evolve(origin, sentence=sentences.get(origin.sentence, origin.sentence)) for origin in rules.files
    }
    with deep_recursion():
        new: Rules = swapped(rules)
        written = {file: swapped(file) for file in rules.written}
    return evolve(
        new,
        game=origins[rules.game],
        files=tuple(origins.values()),
        changes=tuple(evolve(each, file=origins.get(each.file, each.file)) for each in rules.changes),
        written=tuple(written.values()),
        maps={name: written.get(file, file) for name, file in rules.maps.items()},
        as_in_release_1=new.clauses if rules.as_in_release_1 is rules.clauses else None,
        glossary=glossary,
    )
