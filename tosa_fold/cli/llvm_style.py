"""A click command that takes its flags as LLVM's tools do, and groups them in its help."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby, islice
from typing import Any

import click

from tosa_fold.errors import printable
from tosa_fold.mlir_opt.passes import PASSES

_BOOLEANS = {"true": True, "1": True, "false": False, "0": False}


class Flag(click.Option):
    """`implied` is the value of a flag that may stand alone. It then takes another only after `=`."""

    def __init__(self, group: str, *names: str, implied: str | None = None, **settings: Any) -> None:
        super().__init__(names, **settings)
        self.group, self.implied = group, implied


class LlvmStyleCommand(click.Command):
    """One dash or two, `-o=out`, `--flag=false`, and pass flags whose order matters.

    The pass flags reach the callback as `pass_flags`, each in the syntax of a pipeline.
    """

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.params["pass_flags"] = pass_flags = list[str]()
        return super().parse_args(ctx, self._in_click_style(ctx, iter(args), pass_flags))

    def _in_click_style(self, ctx: click.Context, args: Iterator[str], pass_flags: list[str]) -> list[str]:
        options = {name.lstrip("-"): option for option in self._options(ctx) for name in option.opts}
        switches: dict[str, bool] = {}  # the last setting of each counts
        others: list[str] = []
        for arg in args:
            name, equals, value = arg.lstrip("-").partition("=")
            option = options.get(name)
            if arg == "--":
                others += [arg, *args]
            elif arg == "-" or not arg.startswith("-"):
                others.append(arg)
            elif name in PASSES:
                pass_flags.append(f"{name}{{{value}}}" if value else name)
            elif option is None:
                if not ctx.resilient_parsing:
                    raise _unknown(name, list(options), ctx)
            elif option.is_flag:
                switches[option.opts[-1]] = not equals or _boolean(option, value, ctx)
            else:
                given = value if equals else getattr(option, "implied", None)
                others += [option.opts[0], *(islice(args, 1) if given is None else [given])]
        return [*[name for name, is_on in switches.items() if is_on], *others]

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for group, options in groupby(self._options(ctx), lambda each: getattr(each, "group", "Other")):
            with formatter.section(group):
                formatter.write_dl([record for each in options if (record := each.get_help_record(ctx))], col_max=24)

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        formatter.write(f"\n{self.epilog}")

    def _options(self, ctx: click.Context) -> list[click.Option]:
        return [each for each in self.get_params(ctx) if isinstance(each, click.Option)]


def _boolean(option: click.Option, value: str, ctx: click.Context) -> bool:
    if value.lower() not in _BOOLEANS:
        raise click.UsageError(printable(f"{option.opts[-1]} takes true or false, not '{value}'"), ctx)
    return _BOOLEANS[value.lower()]


def _unknown(name: str, known: list[str], ctx: click.Context) -> click.UsageError:
    from difflib import get_close_matches

    close = get_close_matches(name, known, 1, cutoff=0.8)
    advice = f"Did you mean '--{close[0]}'?" if close else f"The passes are {', '.join(PASSES)}."
    return click.UsageError(printable(f"No such option or pass: '--{name}'. {advice}"), ctx)
