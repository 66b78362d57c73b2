"""The reports as text, for a terminal of 80 columns."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence

from tosa_fold.errors import printable
from tosa_fold.mlir_opt.passes import all_rules
from tosa_fold.mlir_opt.patterns import LABELS
from tosa_fold.reports.statistics import Statistics, Stayed

_WIDTH = 79
_NAME_WIDTH = 40


def summary(statistics: Statistics) -> str:
    before, after = statistics.before, statistics.after
    return (
        f"{before.computations:,} -> {after.computations:,} ops, "
        f"{_size(before.weight_bytes)} -> {_size(after.weight_bytes)} of weights, {statistics.seconds:.2f} s"
    )


def comparison(statistics: Statistics) -> str:
    before, after = statistics.before, statistics.after
    names = sorted(before.ops | after.ops, key=lambda name: (after.ops[name] - before.ops[name], name))
    ops = [_change(name, before.ops[name], after.ops[name]) for name in names]
    totals = [
        _change("Ops, less constants", before.computations, after.computations),
        _change("Weight bytes", before.weight_bytes, after.weight_bytes),
        _change("File bytes", statistics.input_bytes, statistics.output_bytes),
    ]
    rules = [(name, f"{count:,}") for name, count in statistics.rules.most_common() if count]
    tables = [
        _table(("Op", "Before", "After", "Change"), ops, totals),
        _table(("Rule", "Fired"), rules) if rules else "",
    ]
    return "\n\n".join([*filter(None, tables), f"Time: {statistics.seconds:.2f} s"])


def timing(statistics: Statistics) -> str:
    """Laid out as `mlir-opt` does it."""
    total, border = statistics.seconds, f"==={'-' * 73}==="
    rows = [*statistics.times.items(), ("Total", total)]
    lines = [f"{seconds:10.4f} ({seconds / total:6.1%})  {name}" for name, seconds in rows]
    title = [border, "... Execution time report ...".center(_WIDTH).rstrip(), border]
    return "\n".join(
        [*title, f"  Total Execution Time: {total:.4f} seconds", "", "  ----Wall Time----  ----Name----", *lines]
    )


def explanation(stayed: Sequence[Stayed]) -> str:
    lines = []
    for op in stayed:
        lines.append(printable(f"{op.file}:{op.line}:{op.column}: remark: '{op.op}' stays"))
        lines.append(_paragraph(printable(op.reason) + (f"; {op.flag} would fold it" if op.flag else "")))
    count = f"{len(stayed):,} ops on constants stay" if len(stayed) > 1 else "1 op on constants stays"
    return "\n".join([*lines, count if stayed else "No op on constants stays"])


def rule_list() -> str:
    lines = []
    for rule, passes in all_rules().items():
        label = f" ({LABELS[rule]})" if rule in LABELS else ""
        exactness = "exact" if rule.exact else "inexact, needs --fast-math"
        lines += [rule.name + label, _paragraph(rule.meaning), _paragraph(f"{exactness}; in {', '.join(passes)}")]
    return "\n".join(lines)


def _paragraph(text: str) -> str:
    return textwrap.fill(text, _WIDTH, initial_indent="    ", subsequent_indent="    ", break_on_hyphens=False)


def _size(size: int) -> str:
    unit = min((len(str(size)) - 1) // 3, 3)
    return f"{size / 1000**unit:.1f} {' kMG'[unit]}B" if unit else f"{size} B"


def _change(name: str, before: int, after: int) -> tuple[str, ...]:
    name = printable(name)[:_NAME_WIDTH]
    return name, f"{before:,}", f"{after:,}", f"{after - before:+,}" if after != before else ""


def _table(header: Sequence[str], *sections: Sequence[Sequence[str]]) -> str:
    """Names to the left, numbers to the right, and a line above each section."""
    widths = [max(map(len, column)) for column in zip(header, *[row for section in sections for row in section])]

    def line(row: Sequence[str]) -> str:
        return "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip()

    border = ["-" * width for width in widths]
    return "\n".join(map(line, [header, *[row for section in sections if section for row in (border, *section)]]))
