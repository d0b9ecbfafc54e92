"""A report as text or as Markdown: a table for each group of cases."""
from itertools import groupby
from typing import Sequence

from .results import Report, Row

Table = list[list[str]]


def figure(value: float) -> str:
    """Three digits, with no exponent."""
    return f"{value:.{0 if value >= 99.95 else 1 if value >= 9.995 else 2 if value >= 0.9995 else 3}f}"


def target_text(row: Row) -> str:
    if not row.target or row.meets_target() is None:
        return ""
    sign = ">=" if row.target.kind == "speedup" else "<="
    unit = f" {row.unit}" if row.target.kind == "value" else "x"
    return f"{sign} {row.target.limit:g}{unit}{'' if row.meets_target() else ' MISSED'}"


def agreement_text(row: Row) -> str:
    details = [rival.agreement.detail if rival.agreement.ok
               else f"{rival.name} DISAGREES: {rival.agreement.detail}"
               for rival in row.rivals if rival.agreement]
    return "; ".join(dict.fromkeys(details))


def group_table(rows: Sequence[Row]) -> Table:
    rivals = list(dict.fromkeys(rival.name for row in rows for rival in row.rivals))
    table = [["Case", "Item", "Etalon", *(title for name in rivals for title in (name, "Ratio")), "Target",
              "Outputs"]]
    for row in rows:
        cells = [row.case.partition("/")[2], row.item,
                 f"{figure(row.etalon.minimum)} ({figure(row.etalon.median)})"]
        for name in rivals:
            rival = next((each for each in row.rivals if each.name == name), None)
            cells += [f"{figure(rival.timing.minimum)} ({figure(rival.timing.median)})",
                      f"{figure(row.ratio(rival))}x"] if rival else ["", ""]
        table.append([*cells, target_text(row), agreement_text(row)])
    return table


def lay_out(table: Table, markdown: bool) -> list[str]:
    count = len(table[0])
    is_figure = [2 <= column < count - 2 for column in range(count)]
    if markdown:
        lines = ["| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |" for cells in table]
        return [lines[0], "|" + "|".join("--:" if right else "---" for right in is_figure) + "|", *lines[1:]]
    widths = [max(len(cells[column]) for cells in table) for column in range(count)]
    return ["  ".join(cell.rjust(width) if right else cell.ljust(width)
                      for cell, width, right in zip(cells, widths, is_figure)).rstrip() for cells in table]


def report_text(report: Report, markdown: bool) -> str:
    bullet = "- " if markdown else ""
    lines = [f"{bullet}{name}: {value}" for name, value in report.setup.items()]
    for group, members in groupby(report.rows, lambda row: row.group):
        rows = list(members)
        units = " or ".join(dict.fromkeys(row.unit for row in rows))
        lines += ["", f"{'### ' if markdown else ''}{group}: minimum (median), in {units}", "",
                  *lay_out(group_table(rows), markdown)]
    if report.failures:
        lines += ["", *(f"{bullet}FAILED {case}: {why}" for case, why in report.failures.items())]
    return "\n".join(lines)
