"""Why a condition holds or fails in a position: its working, the author's words for it, and the questions that ask."""
