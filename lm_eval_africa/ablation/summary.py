"""What `ablate` prints at its end."""

from collections.abc import Sequence

from tabulate import tabulate

from lm_eval_africa.ablation.planning import Planner
from lm_eval_africa.results import sensitivity
from lm_eval_africa.results.cells import Cell
from lm_eval_africa.results.grid import Grid


def summary(grid: Grid, planners: Sequence[Planner]) -> str:
    requests = {run: planned.requests for planner in planners for run, planned in planner.runs.items()}
    not_found = {planner.model: planner.failure for planner in planners if planner.failure}
    first: dict[str, int] = {}
    made: dict[str, int] = {}
    rows = []
    for number, cell in enumerate(grid.cells + grid.selected(), 1):
        last = grid.last_run(cell).run
        shown = f"as {first[cell.run]}" if cell.run in first else requests[last]
        first.setdefault(cell.run, number)
        made[cell.run] = max(made.get(cell.run, 0), requests[last])
        state = "failed" if cell.model in not_found else _state(grid, cell)
        rows.append([number, cell.spelled(), cell.split, shown, state, last])
    table = tabulate(rows, ["cell", "setting", "split", "requests", "score", "run"], disable_numparse=True)
    line = f"{len(rows)} cells, {len(first)} runs, {sum(made.values()):,} requests."
    is_over = all(grid.status(cell) != "pending" for cell in grid.cells)
    if grid.races:
        whole = sum(requests[run] for run in first)
        line += f" Without the race they would be {whole:,}." if is_over else " The race will spare some."
    if grid.finals and not is_over:
        line += " The best setting is then scored on test."
    parts = [table, line]
    failures = {model: grid.failure(model) for model in grid.models} | not_found
    parts += [f"{model} failed: {reason}" for model, reason in failures.items() if reason]
    for one in sensitivity.tables(grid) if is_over else []:
        parts.append(f"{one.title}\n{tabulate(one.rows, one.header, disable_numparse=True)}")
    return "\n\n".join(parts)


def _state(grid: Grid, cell: Cell) -> str:
    status = grid.status(cell)
    if status == "done":
        return f"{100 * grid.score(cell):.1f}"
    return "to run" if status == "pending" else status
