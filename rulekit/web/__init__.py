"""The browser workbench.

app (on loopback) ─────────▶ commands ────┬─▶ Workbench (the open game) ─▶ table (one seat's view) ─▶ static/ (draws it)
guest_app (on the network) ─▶ guest_desk ─┘
"""
