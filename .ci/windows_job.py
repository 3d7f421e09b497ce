"""What a designer does on Windows, with a check of each result. `.ci/wine` runs it, with a second drive at E:."""

import json
import os
import subprocess
import sys
import tempfile
import urllib.request
from pathlib import Path

COMMAND = [sys.executable, "-m", "rulekit"]
RULE = 'rule 短期戦 amends kaisen "すぐ終わる。"\nreplace param turn_limit = 30\n'


def run(*arguments: str, typed: bytes = b"", status: int = 0) -> str:
    done = subprocess.run([*COMMAND, *arguments], input=typed, capture_output=True)
    said = (done.stdout + done.stderr).decode("utf-8")
    assert done.returncode == status and "Traceback" not in said, said
    print("ok:", ascii(" ".join(arguments)), flush=True)
    return said


def write_and_compare() -> None:
    Path("短期戦.rk").write_text(RULE, "utf-8-sig")
    run("check", ".\\短期戦.rk")
    run("fmt", "--check", "短期戦.rk")
    assert "すぐ終わる。" in run("rulebook", ".\\短期戦.rk", "--html", "--lang", "ja")
    run("compare", "kaisen", "kaisen+.\\短期戦.rk", "--games", "200", "--out", "results")
    assert Path("results/games.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    assert "<svg" in Path("results/report.html").read_text("utf-8")
    run("recall", "results", "3")
    run("simulate", "tic-tac-toe", "--games", "50")  # which trains `expert`


def save_in_awkward_places() -> None:
    run("play", ".\\短期戦.rk", "--agents", "human,random", typed=b"A1\nsave E:\\game.toml\nquit\n")
    run("replay", "E:\\game.toml")
    os.remove("E:\\game.toml")
    with open("rules.html", "w"):
        assert "open in another program" in run("rulebook", "pig", "--out", "rules.html", status=1)


def serve() -> None:
    with subprocess.Popen([*COMMAND, "serve", "kaisen", "--port", "0"], stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout
            address = next(word for word in server.stdout.readline().decode().split() if word.startswith("http"))
            fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
            assert b"<script" in fetch(address).read()
            assert fetch(f"{address}static/main.js").headers.get_content_type() == "text/javascript"
            assert "<svg" in json.dumps(json.load(fetch(f"{address}api/state")))
        finally:
            server.kill()
    print("ok: serve")


with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
    os.chdir(folder)
    write_and_compare()
    save_in_awkward_places()
    serve()
