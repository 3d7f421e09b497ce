"""Games for people: boards in text and SVG, moves by clicking, rulebooks and reports."""
