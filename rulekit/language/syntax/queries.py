"""Questions that a person can put to the rules, words for the answers, and teaching text.

Like scenarios, they never affect play. So they stay outside the merge and the fingerprint, and any file may have them.
"""

from attrs import frozen

from rulekit.language.syntax import Block, Expr, Input, Let, Look, Name, Node, Path, Require


@frozen(eq=False)
class Wording(Node):
    """`no "…" if condition` in a `why`, or `flush "a flush"` in a `say`."""

    name: Name
    sentence: str
    condition: Expr | None


@frozen(eq=False)
class Why(Node):
    """What to say when a def, a condition or a `let` turns out true, or false."""

    path: Path
    lines: tuple[Let | Wording, ...]


@frozen(eq=False)
class Saying(Node):
    """The words by which a `why` calls the rows of a table."""

    table: Name
    lines: tuple[Wording, ...]


@frozen(eq=False)
class Answer(Node):
    sentence: str | None  # its heading, where there are several
    condition: Expr
    looks: tuple[Look, ...] = ()


@frozen(eq=False)
class Query(Node):
    """A `question`. A later one of the same name adds to it."""

    name: Name
    inputs: tuple[Input, ...]
    sentence: str | None
    set_up: Block
    conditions: tuple[Require, ...]
    looks: tuple[Look, ...]  # those before the first answer, which all the answers share
    answers: tuple[Answer, ...]


@frozen(eq=False)
class Passage(Node):
    sentence: str
    condition: Expr | None  # on the params


@frozen(eq=False)
class Lesson(Node):
    """A `teach`: text for the rulebook, which holds while the things that it describes stay as they are."""

    place: Path  # a clause, a member, a row or a column; or a part of the book, such as `setup`
    topics: tuple[Path, ...]  # what else it describes
    passages: tuple[Passage, ...]


Explanation = Why | Saying | Query | Lesson
