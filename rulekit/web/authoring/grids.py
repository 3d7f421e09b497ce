"""Tables and sheets as grids. Each change is answered with the file's new text."""

import os
from pathlib import Path

from attrs import asdict

from rulekit.editor.sheets import SheetEditor
from rulekit.editor.tables import Grid, TableEditor, grids
from rulekit.language import Rules
from rulekit.web.authoring.drafts import Drafts, is_sheet
from rulekit.web.protocol import Json


class GridCommands:
    def __init__(self, drafts: Drafts) -> None:
        self._drafts = drafts

    def show(self, path: str, text: str) -> Json:
        if is_sheet(path):
            return {"sheet": SheetEditor(text).rows}
        with self._drafts.analysing(path, text) as file:
            return {"tables": [self._shown(grid, file.rules) for grid in grids(file)]}

    def _shown(self, grid: Grid, rules: Rules | None) -> Json:
        assert rules
        sheet = Path(os.path.abspath(grid.sheet)) if grid.sheet else None
        is_ours = sheet is not None and sheet.is_relative_to(self._drafts.folder)
        words = {name: rules.called(name) for name in (grid.name, *grid.columns, *grid.rows)}
        rows = [{"name": name, "cells": list(map(asdict, cells))} for name, cells in grid.rows.items()]
        return asdict(grid) | {
            "rows": rows,
            "words": words,
            "sheet": self._drafts.spelled(sheet) if sheet and is_ours else None,
        }

    def set_cell(self, path: str, text: str, table: str, row: str, column: str, value: str) -> Json:
        with self._drafts.analysing(path, text) as file:
            return {"text": TableEditor(file, table).set_cell(row, column, value)}

    def add_row(self, path: str, text: str, table: str, name: str) -> Json:
        with self._drafts.analysing(path, text) as file:
            return {"text": TableEditor(file, table).add_row(name)}

    def add_column(self, path: str, text: str, table: str, name: str) -> Json:
        with self._drafts.analysing(path, text) as file:
            return {"text": TableEditor(file, table).add_column(name)}

    def remove_row(self, path: str, text: str, table: str, row: str) -> Json:
        with self._drafts.analysing(path, text) as file:
            return {"text": TableEditor(file, table).remove_row(row)}

    def set_in_sheet(self, path: str, text: str, row: int, column: int, value: str) -> Json:
        return {"text": SheetEditor(text).set_cell(row, column, value)}

    def add_to_sheet(self, path: str, text: str, row: int, name: str) -> Json:
        return {"text": SheetEditor(text).copy_row(row, name)}

    def remove_from_sheet(self, path: str, text: str, row: int) -> Json:
        return {"text": SheetEditor(text).remove_row(row)}
