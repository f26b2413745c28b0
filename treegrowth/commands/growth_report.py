"""What `treegrowth fit` adds about drivers and forecasts."""

from typing import Any

from treegrowth.api.result import FitResult
from treegrowth.commands.fit_report import rows_of
from treegrowth.words import count

TREES_SHOWN = 10


def as_json(result: FitResult) -> dict[str, Any]:
    """Further keys of `--json`."""
    report: dict[str, Any] = {}
    if result.forecast_year is not None:
        report |= {"forecast": rows_of(result.forecast()), "stand_forecast": rows_of(result.stand_forecast())}
    if (check := result.forecast_check()) is not None:
        report["forecast_check"] = {"trees": len(check), "inside": int(check.held.sum())}
    return report


def as_lines(result: FitResult) -> list[str]:
    """The effects in words, the forecast, and how a forecast of any hidden visits did."""
    lines = ["", *words] if (words := list(result.effects().words)) else []
    if result.forecast_year is not None:
        trees, form = result.forecast(), "{:.2f}".format
        lines += [
            "",
            f"This is the forecast for {result.forecast_year:g}, in cm, for {count(len(trees), 'living tree')}. "
            f"It leaves out {len(result.trees) - len(trees):,} that were dead or missing at the last census.",
            trees.head(TREES_SHOWN).to_string(float_format=form),
            *(["The option --json gives every tree."] if len(trees) > TREES_SHOWN else []),
            "If none of these trees dies, then together they will have:",
            result.stand_forecast().to_string(float_format=form),
        ]
    if (check := result.forecast_check()) is not None:
        lines += [
            "",
            f"The fit did not see the latest measurement of {count(len(check), 'tree')}. Its 90% bands hold "
            f"{check.held.sum():,} of them ({check.held.mean():.0%}), and a good forecast would hold about 90%.",
        ]
    return lines
