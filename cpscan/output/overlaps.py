"""The layout of the picture of which jars overlap: winners on the left, the jars that they hide on the right."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from cpscan.output.overview import Item

ROW = 26


@dataclass(frozen=True)
class Band:
    item: Item
    left: int  # the heights at which it starts and ends
    right: int
    alone: str | None  # the end that it shares with no other band, which has room for its number of classes

    @property
    def width(self) -> float:
        return round(min(1.5 + 1.3 * math.log2(max(len(self.item.finding.classes), 1)), ROW * 0.6), 1)


@dataclass(frozen=True)
class Picture:
    winners: dict[str, int]  # each entry's height
    hidden: dict[str, int]
    bands: list[Band]
    height: int


def picture(items: Sequence[Item]) -> Picture:
    """Jars that overlap each other stand together, so that few bands cross; the worst come first."""
    import networkx

    overlapping = (item for item in items if item.finding.rule in ("shadowed-class", "duplicate-definition"))
    pairs = [(item, item.finding.entries[0], other) for item in overlapping for other in item.finding.entries[1:]]
    graph: networkx.Graph[tuple[int, str]] = networkx.Graph()
    graph.add_edges_from(((0, winner), (1, other)) for _, winner, other in pairs)
    columns: tuple[dict[str, int], dict[str, int]] = {}, {}
    order = {node: position for position, node in enumerate(graph)}
    top = ROW
    for component in networkx.connected_components(graph):
        sides = [[path for its, path in sorted(component, key=order.__getitem__) if its == side] for side in (0, 1)]
        rows = max(map(len, sides))
        for column, paths in zip(columns, sides):
            column |= {path: top + ROW * (2 * row + 1 + rows - len(paths)) // 2 for row, path in enumerate(paths)}
        top += ROW * rows + ROW // 4
    ends = Counter(end for _, winner, other in pairs for end in ((0, winner), (1, other)))
    bands = []
    for item, winner, other in pairs:
        alone = "right" if ends[1, other] == 1 else "left" if ends[0, winner] == 1 else None
        bands.append(Band(item, columns[0][winner], columns[1][other], alone))
    return Picture(*columns, bands, top)
