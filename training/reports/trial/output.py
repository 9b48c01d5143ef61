"""A trial's result in words, as JSON, and as one page that can be mailed."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from occupancy.terminal import print_some, print_table
from occupancy.wording import counted, full_day
from training.reports.savings.formatting import rounded
from training.reports.trial.effect import MIN_DAYS_EACH_WAY, POWER, MeterEffect
from training.reports.trial.result import MeterResult, TrialResult

NOT_YET = "not yet shown"
HEADER = ("Meter", "Days", "Result", "Saved", "Energy", "Money", "CO2", "Estimate")
EXPLANATION = (
    "Savings are against plain design airflow, for the days that have readings, had all of them "
    "been Roomcast's. Half were, so the trial itself saved about half as much. Brackets hold the "
    "90% interval. The estimate is that of `roomcast savings` "
    "for the same days, in a typical year's weather."
)


def headline(result: TrialResult) -> str:
    if departed := len(result.departures):
        return f"{_finding(result)}. {counted(departed, 'day')} did not go as drawn"
    return _finding(result)


def _finding(result: TrialResult) -> str:
    compared = [each for each in result.meters if each.comparison]
    if not (trial := result.campus.trial):
        return "No trial is set up yet"
    if not compared:
        dates = f"{full_day(trial.start)} to {full_day(trial.end)}"
        return f"The trial runs from {dates}. A saving is {NOT_YET}"
    if not (total := result.total()):
        shown = sum(each.comparison.effect.is_shown for each in compared if each.comparison)
        return f"A saving is shown on {shown} of {counted(len(compared), 'meter')}"
    if total.is_shown:
        return f"Roomcast's days used {_share(total)} less than days at design airflow"
    if total.shares[1] < 0:
        return (
            f"Roomcast's days used more than days at design airflow: the saving is {_share(total)}"
        )
    return f"A saving is {NOT_YET}: so far it is {_share(total)}"


def rows(result: TrialResult) -> list[tuple[str, ...]]:
    """The table under `HEADER`: a row for each meter, and one for all together."""
    currency, found = result.campus.energy.currency, []

    def row(name: str, days: str, figures: _Figures) -> tuple[str, ...]:
        share, kwh, cost, kg_co2, estimate = figures
        amounts = _amount(kwh, "kWh"), _amount(cost, currency), _amount(kg_co2, "kg")
        estimated = "" if estimate is None else f"{rounded(estimate)} kWh"
        return name, days, _verdict(share), _share(share) if share else "", *amounts, estimated

    for each in result.meters:
        alike = [
            m
            for m in result.meters
            if (m.building, m.meter.fuel) == (each.building, each.meter.fuel)
        ]
        name = each.meter.name if len(alike) > 1 else each.meter.fuel or ""
        found.append(row(f"{each.building} {name}".strip(), f"{each.days}", _figures_of(each)))
    if len(result.meters) > 1 and result.total():
        found.append(row("All together", "", _total_figures(result)))
    return found


def notes(result: TrialResult) -> Iterator[str]:
    for each in result.meters:
        own = list(each.meter.notes)
        if result.campus.trial and not each.comparison:
            own.append(f"It does not yet have {MIN_DAYS_EACH_WAY} days each way.")
        if each.weeks_needed:
            own.append(
                f"By its past, a saving of {result.saving:.0%} would need {each.weeks_needed:,} "
                f"weeks, for a chance of {POWER:.0%} of being shown."
            )
        if each.comparison and not (each.meter.is_energy and each.meter.fuel):
            own.append(
                "For energy and money, head its column with the fuel and unit, like `gas kWh`."
            )
        yield f"{each.building}, {each.meter.name}: {' '.join(own)}"
    yield from result.notes


def print_trial(result: TrialResult) -> None:
    print(f"{headline(result)}.")
    if any(each.comparison for each in result.meters):
        print_table("What the meters show", HEADER, rows(result))
        print(EXPLANATION)
    else:
        for building, days in result.days.items():
            design = (f"{day.day} {day:%b}" for day, is_ours in days.items() if not is_ours)
            print(f"Design days of {building}: {', '.join(design)}.")
    departed = [f"{each.building}, {each.day}: {each.what}" for each in result.departures]
    print_some("Days that did not go as drawn, and count as drawn", departed)
    for note in notes(result):
        print(note)


def as_json(result: TrialResult) -> str:
    meters = [
        {
            "building": each.building,
            **_for_json(_figures_of(each)),
            "fuel": each.meter.fuel,
            "days": each.days,
            "weeks_needed": each.weeks_needed,
        }
        for each in result.meters
    ]
    days = {
        building: {str(day): "roomcast" if is_ours else "design" for day, is_ours in own.items()}
        for building, own in result.days.items()
    }
    content = {
        "headline": headline(result),
        "days": days,
        "meters": meters,
        "total": _for_json(_total_figures(result)),
        "departures": [each._asdict() | {"day": str(each.day)} for each in result.departures],
        "notes": list(notes(result)),
    }
    return json.dumps(content, indent=1)


def trial_page(result: TrialResult) -> str:
    from training.reports.model.plots import trial_plot  # matplotlib takes a while to load

    templates = Environment(
        loader=PackageLoader("training.reports.trial", "."),
        autoescape=True,
        undefined=StrictUndefined,
    )
    return templates.get_template("trial.html").render(
        result=result,
        headline=headline(result),
        header=HEADER,
        rows=rows(result),
        explanation=EXPLANATION.replace("`", ""),
        notes=[each.replace("`", "") for each in notes(result)],
        plots=[(m, trial_plot(m.comparison.days)) for m in result.meters if m.comparison],
    )


class _Figures(NamedTuple):
    share: MeterEffect | None = None
    kwh: MeterEffect | None = None
    cost: MeterEffect | None = None
    kg_co2: MeterEffect | None = None
    estimated_kwh: float | None = None


def _figures_of(meter: MeterResult) -> _Figures:
    if not meter.comparison:
        return _Figures()
    effect = meter.comparison.effect
    cost, kg_co2 = (None if f is None else effect.times(f) for f in (meter.price, meter.kg_co2))
    return _Figures(
        effect, effect if meter.meter.is_energy else None, cost, kg_co2, meter.estimated_kwh
    )


def _total_figures(result: TrialResult) -> _Figures:
    each = [_figures_of(meter) for meter in result.meters if meter.comparison]
    kwh = result.total() if all(own.kwh for own in each) else None
    estimates = [own.estimated_kwh for own in each if own.estimated_kwh is not None]
    estimated = sum(estimates) if each and len(estimates) == len(each) else None
    return _Figures(result.total(), kwh, result.total("price"), result.total("kg_co2"), estimated)


def _for_json(figures: _Figures) -> dict[str, Any]:
    """The figures as JSON values. What is not known is null."""
    effect = figures.share
    shares = [round(each, 4) for each in (effect.share, *effect.shares)] if effect else [None] * 3
    plain: dict[str, Any] = dict(zip(("saved_share", "low", "high"), shares, strict=True))
    plain["verdict"] = _verdict(effect)
    for name, own in zip(("kwh", "cost", "kg_co2"), figures[1:4], strict=True):
        plain[name] = own and dict(zip(("saved", "low", "high"), _ends(own), strict=True))
    return plain | {"estimated_kwh": figures.estimated_kwh and round(figures.estimated_kwh, 1)}


def _ends(effect: MeterEffect) -> list[float]:
    return [round(effect.saved + side * effect.margin, 2) for side in (0, -1, 1)]


def _verdict(effect: MeterEffect | None) -> str:
    return "shown" if effect and effect.is_shown else NOT_YET


def _share(effect: MeterEffect) -> str:
    return "{:.1%} ({:.1%} to {:.1%})".format(effect.share, *effect.shares)


def _amount(effect: MeterEffect | None, unit: str) -> str:
    if not effect:
        return ""
    saved, low, high = map(rounded, _ends(effect))
    return f"{saved} {unit} ({low} to {high})"
