"""The browser workbench.

app (routes, guard) ─▶ Bench (the open game) ─▶ page (what the browser is sent) ─▶ static/ (draws it)
"""
