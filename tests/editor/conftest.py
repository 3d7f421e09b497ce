import pytest

from rulekit.editor.service import Service

HEADER = 'rule mine amends kaisen "Mine." language 2\n'


class Draft:
    """An unsaved house rule for Kaisen, in which ‸ marks the cursor."""

    def __init__(self, folder):
        self.service = Service()
        self.path = folder / "mine.rk"

    def type(self, text, header=HEADER):
        whole = header + text
        self.text = whole.replace("‸", "")
        self.service.open(self.path, self.text)
        return self.path, whole.find("‸")


@pytest.fixture
def draft(tmp_path):
    return Draft(tmp_path)
