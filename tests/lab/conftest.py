"""A tiny race game and house rules for it, which compile at once and whose effects are plain."""

import pytest

FILES = {
    "dash.rk": """game dash "Be first to the goal."
param seat.goal "Steps to go.": 1..999 = 12
param faces "Faces of the die.": 1..20 = 4
require fair_die "A die has no 13 faces.": faces != 13
seats 2
var seat.at: int = 0
step main:
  repeat:
    for me in seat: ask
action walk during main "Go two steps.":
  step go: me.at += 2
action run during main "Roll the die.":
  let face = random(1..faces)
  step go: me.at += face
ending home "The first to the goal wins.": me wins when me.at >= me.goal
player greedy
score ahead "Get on.": me.at
score behind "Hang back.": -me.at
metric gap "Steps between the runners.": max(p.at for p in seat) - min(p.at for p in seat)
""",
    "stride.rk": """rule stride amends dash "Walking goes further."
param extra "Steps added to a walk.": 0..9 = 2
step walk.further: me.at += extra
""",
    "idle.rk": """rule idle amends dash "Nobody may pass step 5000."
require walk.near "You have gone too far.": me.at < 5000
""",
    "ghost.rk": """rule ghost amends dash "A flight that nobody can take."
action fly(height in 1..3) during main "Fly home.":
  require far "You must be far ahead.": me.at * height > 5000
  step go: me.at += 100
""",
    "limit.rk": """rule limit amends dash "A slow race is a draw."
ending slow "Eighteen steps in all are a draw.": nobody wins when sum(p.at for p in seat) >= 18
""",
    "broken.rk": """rule broken amends dash "Divides by zero now and then."
step run.crash: me.at += 0 / (me.at - 7)
""",
}


@pytest.fixture(autouse=True)
def dash(tmp_path, monkeypatch):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    return "./dash.rk"


@pytest.fixture
def command(capsys):
    """Runs the command line in this process, and gives its status, output and errors."""
    from rulekit.cli import main

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(list(map(str, arguments)))
        return stop.value.code, *capsys.readouterr()

    return run
