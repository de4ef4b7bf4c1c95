"""Which column of a data frame holds which input."""

from functools import lru_cache

from rockburst.errors import UserError
from rockburst.task.cells.numerals import quoted
from rockburst.task.definition import Task
from rockburst.task.language import _
from rockburst.task.spelling import key, resembles, spellings


@lru_cache(maxsize=64)
def match_columns(
    task: Task, headers: tuple[str, ...]
) -> tuple[dict[str, int], list[tuple[str, int]]]:
    """Find each input's column among these headers.

    Returns:
        The position of each input that has a column, and pairs of an input's name and the
        position of another column that only resembles it.
    """
    places, keys = {}, [key(header) for header in headers]
    exact = [header in task.quantities for header in headers]
    for each in task.inputs:
        found = [
            place
            for place, header in enumerate(headers)
            if header == each.name or (not exact[place] and keys[place] == key(each.name))
        ]
        if not found:
            others = {key(text) for text in spellings(each)} | {key(each.name + each.unit)}
            found = [p for p, text in enumerate(keys) if text in others and not exact[p]]
        if len(found) > 1:
            raise UserError(
                _("The columns {first} and {second} both mean {name}. Keep one.").format(
                    first=quoted(headers[found[0]]),
                    second=quoted(headers[found[1]]),
                    name=each.name,
                )
            )
        if found:
            places[each.name] = found[0]
    lookalikes = [
        (each.name, place)
        for place, header in enumerate(headers)
        if place not in places.values() and not exact[place] and "/σ" not in keys[place]
        for each in task.inputs
        if resembles(header, (*spellings(each), *each.vague_headers))
    ]
    return places, lookalikes
