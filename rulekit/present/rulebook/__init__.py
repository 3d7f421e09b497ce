"""The merged rules of a variant, as a page that people can learn from."""

from rulekit.present.rulebook.contents import rulebook_gaps, rulebook_html, rulebook_markdown

__all__ = ["rulebook_gaps", "rulebook_html", "rulebook_markdown"]
