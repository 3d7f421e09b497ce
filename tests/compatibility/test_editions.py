"""The bundled files have changed since release 1, and nothing that was written or stored then may notice."""

import pickle
import random
import re

import pytest

import rulekit
from rulekit.agents.spec import resolve_agents, styles
from rulekit.compiler.checker.builtins import BUILTINS
from rulekit.compiler.checker.names import WORDS
from rulekit.files import bundled
from rulekit.language import bundled_files, fingerprint, load_rules, parse_variant, read_file, show
from rulekit.language.editions.choosing import is_release_1
from rulekit.language.editions.revisions import RELEASE_1, revision_of, what_it_says
from rulekit.language.merge import names
from rulekit.play import Game
from rulekit.play.scenarios import run_scenarios
from rulekit.present.report.changes import rule_changes
from tests.compatibility.former_rules import REVISIONS, rules_for

PIG = (bundled("variants") / "pig/pig.rk").read_text("utf-8")
OMNIBUS = "replace def card.points: old - (10 if it in jack_of_diamonds else 0)"
revisions = pytest.mark.parametrize(
    "revision", [it for it in REVISIONS if it.changed], ids=lambda revision: revision.today.header.name
)


@pytest.fixture
def save(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def saved(name, text):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, "utf-8")
        return f"./{name}"

    return saved


@pytest.fixture
def rule(save):
    def saved(game, body, name="mine", language=1):
        return save(f"{name}.rk", f'rule {name} amends {game} "Mine." language {language}\n{body}\n')

    return saved


def load(name, release_1=False):
    variant = parse_variant(name)
    return Game(variant, load_rules(variant, release_1=release_1), "interpreter")


def mark(name, release_1=False):
    variant = parse_variant(name)
    return fingerprint(load_rules(variant, release_1=release_1), variant.params)


def default(name, agent="default"):
    return resolve_agents(load(name), agent)[0]


def transcript(game, moves=40):
    told = []
    game.interpreter.fuel = 500_000  # a generated rule may make a loop endless
    try:
        state = game.start(seed=1)
        while not state.is_over and len(told) < moves:
            move = state.random_move(len(told))
            told.append((state.player, str(move), list(map(str, state.play(move))), state.winners))
    except rulekit.RuleError:
        told.append("a rule error")
    return told


@pytest.mark.parametrize("former", sorted(RELEASE_1.iterdir()), ids=lambda path: path.stem)
def test_each_former_file_has_a_revision_that_is_vouched_for(former):
    today = read_file(next(entry.path for entry in bundled_files() if entry.name == former.stem))
    assert revision_of(today), f"See the notes in revisions.toml. The file now says {what_it_says(today)}."


def test_a_gained_name_is_new_to_its_whole_game():
    """Otherwise a mention of it would not show which edition a house rule was written for."""
    for revision in REVISIONS:
        kin = [it.former for it in REVISIONS if it.today.location.parent == revision.today.location.parent]
        known = {*BUILTINS, *WORDS, "row", "column", "kind", "owner", "number"}.union(*map(names.mentioned, kin))
        assert not revision.gained & known


FILES = [it for it in bundled_files() if it.kind in ("game", "rule") and read_file(it.path).header.language == 1]


@pytest.mark.parametrize("entry", FILES, ids=lambda it: it.name)
@pytest.mark.one_in(2)
def test_a_rule_that_only_adds_gets_todays_files(entry, rule):
    mine = rule(entry.amends or entry.name, f"use {entry.name}\nvar unused: 0..1 = 0")
    assert not is_release_1(load_rules(parse_variant(mine)))


@revisions
@pytest.mark.one_in(3)
def test_generated_rules_of_release_1_mean_the_same(revision, save, request):
    """One for each file. With `--exhaustive`, all of them, which takes some minutes."""
    texts = rules_for(revision)
    random.Random(1).shuffle(texts)
    wanted = len(texts) if request.config.getoption("exhaustive", False) else 1
    compared = 0
    for text in texts:
        name = save("mine.rk", text)
        try:
            before = load(name, release_1=True)
        except rulekit.LoadError:
            continue
        rules = load_rules(before.variant)
        if is_release_1(rules) or any(f" {path}" in text for path in revision.corrects):
            continue
        now = Game(before.variant, rules, "interpreter")
        assert (now.fingerprint, transcript(now)) == (before.fingerprint, transcript(before)), text
        compared += 1
        if compared == wanted:
            break
    assert compared


def test_a_third_seat_starts_othello_as_it_did(rule):
    name = rule("othello", "replace seats 3")
    assert transcript(load(name)) == transcript(load(name, release_1=True))


@pytest.mark.parametrize(
    ("game", "body"),
    [
        ("hearts", "def all_points: 1"),
        ("hearts", "type mood: {credit, debit}"),
        ("hearts", "replace let deal.scoring.moon = false"),
        ("hearts", "replace type rank: {two, ten, jack, queen, king, ace}"),
        ("hearts", f"{OMNIBUS}\nstep deal.amends after scoring: leader.total += 0"),
        ("hearts", "remove rank.three"),
        ("hearts", "type rank: {joker}"),
        ("hearts", "table suit:\n  | name | count = 1 |\n  | hearts | 5 |"),
        ("battle-line", "step spend.recycle: put discards & fog in me.hand"),
        ("battle-line", "remove fog.held"),
        ("battle-line", 'scenario held "Held.":\n  expect refused("mud 1", mud.held)'),
        ("checkers", "replace board square(10, 10)"),
        ("liars-dice", "step bid.shed: put first(me.cup) in lost"),
        ("nine-mens-morris", "remove move.deployed\nreplace require move.adjacent: old and me.reserve < 5"),
    ],
)
def test_a_rule_that_could_tell_the_difference_gets_the_former_game(rule, game, body):
    loaded = load(rule(game, body))
    assert is_release_1(loaded.rules) and not loaded.warnings
    assert default(loaded.name) == "expert"


def test_a_column_of_points_still_gets_the_corrected_moon(rule):
    body = "table rank:\n  | name | spots = 1 |\n  | ace | 14 |\nreplace def card.points: old * it.rank.spots"
    assert not is_release_1(load_rules(parse_variant(rule("hearts", body))))


def test_the_former_game_does_all_that_any_game_does(rule):
    game = load(rule("pig", 'def busts: 3\nscenario own "Its own name.":\n  use loaded-die\n  expect busts == 3'))
    assert is_release_1(game.rules)
    assert [verdict.failures for verdict in run_scenarios(game)] == [()] * 4
    assert pickle.loads(pickle.dumps(game)).fingerprint == game.fingerprint
    assert [line.text for line in rule_changes(load("pig"), game).lines] == ["def busts: 3"]


def test_a_gained_name_gives_way_even_beside_a_rule_that_needs_it(rule):
    old = rule("pig", 'param die_sides "Mine.": 0..9 = 3\nreplace param goal = 10 * die_sides', "old")
    new = rule("pig", "replace param die_sides = 2", "new")
    game = load(f"pig+{old}+{new}:die_sides=4")
    state = game.start(0)
    assert str(state.evaluate("goal")) == "40"
    assert len(state.outcomes("roll")) == 2


def test_a_param_from_outside_needs_todays_game(rule):
    game = load(rule("pig", "def busts: 3") + ":die_sides=4")
    assert len(game.start(0).outcomes("roll")) == 4
    assert mark("pig:die_sides=6") == mark("pig") != mark("pig:die_sides=4")


@pytest.mark.parametrize(
    ("body", "message"), [("def busts: {2}", "already a `busts`"), ("replace def bust: {2}", "Did you mean")]
)
def test_language_2_is_told_of_todays_names(rule, body, message):
    with pytest.raises(rulekit.LoadError, match=message):
        load(rule("pig", body, language=2))


def test_a_mistyped_hook_is_sought_among_todays_names(rule):
    with pytest.raises(rulekit.LoadError, match="Did you mean `all_points`"):
        load(rule("hearts", "remove play.opener\nreplace def all_point: 3"))


def test_a_bundled_rule_fits_a_copy_of_either_edition(save):
    before = save("old/pig.rk", (RELEASE_1 / "pig.rk").read_text("utf-8"))
    assert mark(f"{before}+loaded-die") == mark("pig+loaded-die")
    changed = save("new/pig.rk", PIG.replace("2..20 = 6", "2..20 = 8"))
    assert len(load(f"{changed}+loaded-die").start(0).outcomes("roll")) == 8


def test_a_corrected_rule_has_a_new_fingerprint_and_its_records_still_find_the_old(rule):
    name = rule("hearts", OMNIBUS)
    assert mark(name) != mark(name, release_1=True)
    state = load(name, release_1=True).start(seed=1)
    state.play(state.random_move(1))
    record = rulekit.Record.parse(rulekit.Record.of(state).to_toml())
    game = record.replay(engine="interpreter").game
    assert is_release_1(game.rules) and not record.rules_differ(game)


def test_a_copy_counts_as_the_original_and_a_namesake_does_not(save):
    assert mark(save("a/pig.rk", f"{PIG}# A remark.\n")) == mark("pig")
    assert mark(save("b/pig.rk", PIG.replace("{1}", "{2}"))) != mark("pig")


# The `player` lines that the games have dropped


@pytest.mark.parametrize("game", ["pig", "battle-line"])
def test_a_former_player_is_out_of_sight(game):
    for rules in (load_rules(parse_variant(game), release_1=edition) for edition in (False, True)):
        assert rules.former_player
        assert not re.search(r"(?m)^player\b", show(rules))
        assert "player" not in [change.path for change in rules.changes]


@pytest.mark.parametrize("more", ["", "def busts: 3"], ids=["today", "release 1"])
@pytest.mark.parametrize(
    ("lines", "agent"),
    [
        ("", "expert"),
        ("replace player mcts", "mcts"),
        ("remove player", "expert"),
        ("remove player\nplayer random", "random"),
    ],
)
def test_a_rule_on_the_player_has_the_fingerprint_that_it_had(save, lines, agent, more):
    text = f'rule mine amends pig "Mine."\n{lines}\n{more}\n'
    before = f"{save('old/pig.rk', (RELEASE_1 / 'pig.rk').read_text('utf-8'))}+{save('old/mine.rk', text)}:goal=30"
    now = f"pig+{save('mine.rk', text)}:goal=30"
    assert mark(now) == mark(before)
    assert default(now) == agent


@pytest.mark.parametrize("base", [PIG, PIG + "var spare: int = 0\n"], ids=["a copy", "a namesake"])
@pytest.mark.parametrize(
    ("line", "agent"), [("player mcts", "mcts"), ("replace player novice", "novice"), ("remove player", "expert")]
)
def test_any_game_that_names_no_player_can_be_given_one(save, base, line, agent):
    rule = save("mine.rk", f'rule mine amends pig "Mine."\n{line}\n')
    assert default(f"{save('pig.rk', base)}+{rule}") == agent


@pytest.mark.parametrize(
    ("game", "agent", "meaning"),
    [
        ("hearts", "default:worlds=16", "monte-carlo:score=clean,depth=12,budget=32,worlds=16"),
        ("battle-line", "default:score=stones", "greedy:score=stones,worlds=2"),
        ("hex", "default:budget=50", "mcts:budget=50"),
        ("othello", "default:depth=3", "mcts:score=mobility,depth=3"),
        ("pig", "default:sampler=replay", "monte-carlo:sampler=replay"),
        ("pig", "default:training=5", "expert:training=5"),
        ("kaisen", "default", "greedy:score=hunter"),
    ],
)
def test_default_with_options(game, agent, meaning):
    assert default(game, agent) == meaning


@pytest.mark.parametrize("option", ["training", "thought"])
def test_a_rule_file_cannot_ask_for_hours_of_work(save, option):
    rule = save("mine.rk", f'rule mine amends pig "Mine."\nplayer "expert:{option}=101"\n')
    with pytest.raises(rulekit.LoadError, match=rf"(?s)mine\.rk:2.*`{option}` is at most 100"):
        default(f"pig+{rule}")


def test_the_second_style_shares_the_schools_of_the_first():
    game = rulekit.load("pig", engine="interpreter")
    assert styles(game) == ("expert", "regular", "monte-carlo", "random")
    assert styles(game, "expert:training=2")[1] == "regular:training=2"
