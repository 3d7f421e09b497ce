"""The compiled form of a game: a small IR, the layout of a state, and what the play layer needs to know of both."""
