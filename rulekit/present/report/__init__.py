"""Results for people: a page to send, a fragment for a notebook, and a table for the terminal."""

from rulekit.lab.results import Results


def result_html(results: Results, *, page: bool = False) -> str:
    """A fragment with no script, for a notebook. With `page`, the whole report as one self-contained file."""
    from rulekit.present.report.page import render  # matplotlib is slow to import, and the terminal needs none of it

    return render(results, page=page)


def report_page(results: Results) -> str:
    return result_html(results, page=True)
