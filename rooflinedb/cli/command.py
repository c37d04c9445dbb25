"""What every command does before its own work."""

from collections import Counter
from typing import Any

from typer.core import TyperCommand

from rooflinedb.cli.output import warn
from rooflinedb.settings import misspelt_variables

# Each option, and another beside which it has no effect. A script may pass both, so
# this is a warning and no error.
_OVERRULED_BY = [
    ("--csv", "--json"),
    ("--fail-on", "--replay"),
    ("--plot-output", "--skip-plot"),
    ("--reason", "--undo"),
    ("--top", "--json"),
    ("--top", "--replay"),
    ("--yes", "--dry-run"),
]
# Here --top chooses the kernels of the result, and not just the rows to print.
_TOP_CHOOSES_KERNELS = {"compare", "history"}


def warn_if_repeated(flag: str, times: int) -> None:
    """For an option that takes one value."""
    if times > 1:
        warn(f"{flag} was given {times} times; only the last counts.")


class Command(TyperCommand):
    """A command that ignores no option in silence."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Warns of an option that takes one value and was given several."""
        _, _, in_order = self.make_parser(ctx).parse_args(list(args))
        # --db may also stand before the command, so `main` counts it.
        for option, times in Counter(o for o in in_order if o.name != "db").items():
            takes_one = not (option.multiple or getattr(option, "is_flag", True))
            if takes_one and not ctx.resilient_parsing:
                warn_if_repeated(option.opts[0], times)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        """Warns of each option that will have no effect, and runs the command."""
        given = {
            flag
            for parameter in self.params
            if ctx.get_parameter_source(parameter.name).name == "COMMANDLINE"
            for flag in parameter.opts
        }
        idle = {flag: other for flag, other in _OVERRULED_BY if {flag, other} <= given}
        top_counts = self.name in _TOP_CHOOSES_KERNELS or "--markdown" in given
        if top_counts and idle.get("--top") == "--json":
            del idle["--top"]
        for flag, other in idle.items():
            warn(f"{flag} has no effect with {other}.")
        for warning in misspelt_variables():
            warn(warning)
        return super().invoke(ctx)
