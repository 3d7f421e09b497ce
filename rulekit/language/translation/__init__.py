"""Translation files, such as `kaisen.ja.po`: a game's sentences in another language, and other names for its things."""
