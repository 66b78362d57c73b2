"""The reports as text, for a terminal of 80 columns."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from tosa_fold.errors import place_text, printable
from tosa_fold.mlir_opt.patterns import LABELS
from tosa_fold.options import parse_size
from tosa_fold.reports.statistics import Statistics, Stayed

if TYPE_CHECKING:
    from tosa_fold.ethos_u.job import VelaReport

_WIDTH = 79
_NAME_WIDTH = 40
_KINDS = 8  # rows of ops in the table; --stats-json has all


def summary(statistics: Statistics) -> str:
    before, after = statistics.before, statistics.after
    line = (
        f"{before.computations:,} -> {after.computations:,} ops, "
        f"{_size(before.weight_bytes)} -> {_size(after.weight_bytes)} of weights, {statistics.seconds:.2f} s"
    )
    return "\n".join([line, *_target_advice(statistics)])


def comparison(statistics: Statistics) -> str:
    """The kinds of op whose number changed most, the totals, and the rules that fired."""
    before, after = statistics.before, statistics.after
    changed = [name for name in sorted(before.ops | after.ops) if before.ops[name] != after.ops[name]]
    changed.sort(key=lambda name: -abs(after.ops[name] - before.ops[name]))
    shown = changed if len(changed) <= _KINDS else changed[: _KINDS - 1]
    ops = [_change(name, before.ops[name], after.ops[name]) for name in shown]
    if others := changed[len(shown) :]:
        counts = [sum(census.ops[name] for name in others) for census in (before, after)]
        ops.append(_change(f"{len(others)} more kinds", *counts))
    totals = [
        _change("All ops, less constants", before.computations, after.computations),
        ("Weights", _size(before.weight_bytes), _size(after.weight_bytes), ""),
        ("File", _size(statistics.input_bytes), _size(statistics.output_bytes), ""),
    ]
    if statistics.parameters:
        totals.append((f"Parameters ({statistics.parameters:,})", "", _size(statistics.parameter_bytes), ""))
    fired = _counted("Rules", statistics.rules.most_common())
    table = _table(("Op", "Before", "After", "Change"), ops, totals)
    return "\n".join([table, "", fired, f"Time: {statistics.seconds:.2f} s", *_target_advice(statistics)])


def estimates(report: VelaReport) -> str:
    """Vela's figures for the input and the output, and the rewrites that were kept."""
    names = "Cycles", "SRAM, bytes", "Flash, bytes", "DRAM, bytes"
    rows = [
        (name, "refused" if old is None else f"{old:,}", f"{new:,}", f"{new / old - 1:+.1%}" if old else "")
        for name, old, new in zip(names, report.before or [None] * len(names), report.after)
        if old or new or name == names[0]
    ]
    title = f"Vela's estimate for {report.accelerator} (Vela {report.version}, {report.calls:,} calls)"
    table = _table(("", "Before", "After", "Change"), rows)
    return "\n".join([title, table, "", _counted("Rewrites kept", report.rewrites.items())])


def _counted(title: str, counts: Iterable[tuple[str, int]]) -> str:
    listed = ", ".join(f"{name}\0{count:,}" for name, count in counts if count) or "none"
    return textwrap.fill(f"{title}: {listed}", _WIDTH, subsequent_indent="    ").replace("\0", " ")


def _target_advice(statistics: Statistics) -> list[str]:
    count, names = statistics.lacking_types.total(), sorted(set().union(*statistics.lacking_types))
    if not count:
        return []
    fact = f"{count:,} {'ops use' if count > 1 else 'op uses'} types that TOSA lacks ({', '.join(names)})."
    advice = "--target=iree or --target=tosa-1.0 gives what that back end takes."
    return [textwrap.fill(fact, _WIDTH), advice]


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
    """One remark for each reason, at its first place. Reasons that differ only in their figures count as one."""
    groups: dict[tuple[str, str], list[Stayed]] = {}
    for op in stayed:
        groups.setdefault((_without_figures(op.reason), _without_figures(op.flag)), []).append(op)
    lines = [line for group in groups.values() for line in _remark(group)]
    count = f"{len(stayed):,} ops on constants stay" if len(stayed) > 1 else "1 op on constants stays"
    return "\n".join([*lines, count if stayed else "No op on constants stays"])


def _without_figures(text: str) -> str:
    return re.sub(r"tensor<[^ ]*>|\b[0-9][0-9,.]*", "", text)


def _remark(group: Sequence[Stayed]) -> list[str]:
    first, flag = group[0], max([op.flag for op in group], key=_allowed_growth)
    subject = f"{len(group):,} ops stay, first this '{first.op}'" if group[1:] else f"'{first.op}' stays"
    advice = f"; {flag} would fold {'them' if group[1:] else 'it'}" if flag else ""
    place = printable(f"{place_text(first.file, first.line, first.column, first.offset, first.origin)} remark:")
    fits = len(place) + len(printable(subject)) < _WIDTH
    heading = f"{place} {printable(subject)}" if fits else f"{place}\n{_paragraph(printable(subject))}:"
    return [heading, _paragraph(printable(first.reason) + advice)]


def _allowed_growth(flag: str) -> float:
    name, _, size = flag.partition("=")
    return parse_size(size) if name == "--max-growth" else 0


def rule_list() -> str:
    from tosa_fold.catalog import all_rules

    lines = []
    for rule, passes in all_rules().items():
        label = f" ({LABELS[rule]})" if rule in LABELS else ""
        exactness = "changes rounding" if rule.rounds else "exact" if rule.exact else "inexact, needs --fast-math"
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
