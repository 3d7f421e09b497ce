"""The geometry of generated games, cell by cell. Cells are numbered by row."""

from tests.fuzzing.terms import some

# Hexes go by axial coordinates, in which each direction is the same step from every cell.
STEPS = {
    "square": {
        "north": (0, -1), "northeast": (1, -1), "east": (1, 0), "southeast": (1, 1),
        "south": (0, 1), "southwest": (-1, 1), "west": (-1, 0), "northwest": (-1, -1),
    },
    "hex": {
        "north": (0, -1), "northeast": (1, -1), "southeast": (1, 0),
        "south": (0, 1), "southwest": (-1, 1), "northwest": (-1, 0),
    },
    "rhombus": {
        "northeast": (1, -1), "east": (1, 0), "southeast": (0, 1),
        "southwest": (-1, 1), "west": (-1, 0), "northwest": (0, -1),
    },
}  # fmt: skip


class Board:
    def __init__(self, shape, width, height):
        self.shape, self.width, self.height = shape, width, height
        self.cells, self.ways = range(width * height), tuple(STEPS[shape])

    def name(self, cell):
        return f"{chr(65 + cell % self.width)}{cell // self.width + 1}"

    def shift(self, cell, way, n):
        if cell is None:
            return None
        (row, column), (across, down) = divmod(cell, self.width), STEPS[self.shape][way]
        x, y = column + across * n, row + down * n
        if self.shape == "hex":
            y += x // 2 - column // 2
        return y * self.width + x if 0 <= x < self.width and 0 <= y < self.height else None

    def near(self, cells, ways):
        return frozenset(cells) | {self.shift(cell, way, 1) for cell in cells for way in ways} - {None}

    def flood(self, cells, within, ways):
        while (grown := cells | self.near(cells, ways) & within) != cells:
            cells = grown
        return cells

    def distance(self, start, goal, ways):
        found, steps = frozenset([some(start)]), 0
        while some(goal) not in found:
            if (grown := self.near(found, ways)) == found:
                return None
            found, steps = grown, steps + 1
        return steps

    def reach(self, start, budget, ways, onward, costs):
        spent, queue = dict.fromkeys(start, 0), list(start)
        for here in queue:
            for there in self.near([here], ways) & costs.keys() if here in start | onward else ():
                if (total := spent[here] + costs[there]) <= budget and total < spent.get(there, budget + 1):
                    spent[there] = total
                    queue.append(there)
        return frozenset(spent)
