"""A fit as tables and files that other programs open."""

import csv
from typing import Any

import numpy as np
import pandas as pd

from treegrowth.engines.engine import RUNNERS
from treegrowth.engines.sampler_input import to_json
from treegrowth.fitting.fit import AnyFit, RingFit
from treegrowth.fitting.pointwise import pointwise_groups
from treegrowth.rings import biomass

_ARVIZ_NAMES = {
    "lp": "lp",
    "accept_stat": "acceptance_rate",
    "stepsize": "step_size",
    "treedepth": "tree_depth",
    "n_leapfrog": "n_steps",
    "energy": "energy",
}


def to_datatree(fit: AnyFit) -> Any:
    """The fit as ArviZ holds one."""
    from arviz_base import from_dict

    target, sampler = fit.target, fit.posterior.sampler
    parameters = target.parameters
    draws = {
        p.name: fit.posterior.draws[:, :, target.spans[p.name] if p.per else target.spans[p.name].start]
        for p in parameters
    }
    statistics = {new: sampler[old] for old, new in _ARVIZ_NAMES.items()}
    observed: dict[str, Any] = {}
    constants: dict[str, Any] = {}
    dims = {p.name: [p.per] for p in parameters if p.per}
    for kind, table in target.observed().items():
        *labels, measured = table
        observed[measured] = table[measured]
        constants |= {f"{kind}_{label}": table[label] for label in labels}
        dims |= {name: [kind] for name in (measured, *(f"{kind}_{label}" for label in labels))}
    tree = from_dict(
        {
            "posterior": draws | fit.posterior.derived,
            "sample_stats": statistics | {"diverging": sampler["divergent"] > 0},
            "observed_data": observed,
            "constant_data": constants,
        },
        coords={p.per: list(target.names(p.per)) for p in parameters if p.per},
        dims=dims,
    )
    for name, group in pointwise_groups(fit.posterior).items():
        tree[name] = group
    if (summaries := target.results_dataset(fit.results)) is not None:
        tree["summaries"] = summaries
    tree["posterior"].attrs |= {
        "model": fit.spec.model_name,
        "stan_program": target.code,
        "stan_data": to_json(target.stan_data()),
        "engine": str(fit.request.engine),
        f"{fit.request.engine}_version": RUNNERS[fit.request.engine].version(),
        "fit_spec": fit.spec.model_dump_json(),
        **dict(fit.spec.sampler),
    }
    return tree


def to_netcdf(fit: AnyFit) -> bytes:
    """The fit as a file that ArviZ opens."""
    return bytes(to_datatree(fit).to_netcdf(engine="h5netcdf"))


def draws_table(fit: AnyFit) -> pd.DataFrame:
    """A row for each draw: its chain and number, the parameters, and CmdStan's record of the transition."""
    posterior = fit.posterior
    chain, draw = np.indices(posterior.draws.shape[:2]).reshape(2, -1) + 1
    parts = [
        pd.DataFrame({"chain": chain, "draw": draw}),
        pd.DataFrame(posterior.draws.reshape(posterior.size, -1), columns=fit.summary.index),
        pd.DataFrame({f"{name}__": values.ravel() for name, values in posterior.sampler.items()}),
    ]
    return pd.concat(parts, axis=1)


def to_csv(fit: AnyFit) -> bytes:
    """The table of draws. Every heading is quoted and starts with a Stan name, so none can pass for a formula."""
    table = draws_table(fit)
    headings = table.head(0).to_csv(index=False, quoting=csv.QUOTE_ALL)
    return (headings + table.to_csv(index=False, header=False)).encode()


def biomass_table(fit: RingFit) -> pd.DataFrame:
    """The stand's biomass in Mg/ha, by year. It is empty if a plot's area or an equation is missing."""
    history = fit.results
    total = biomass.total(history.biomass_draws, history.fit_only_draws, history.plot_biomass)
    table = pd.DataFrame(total._asdict(), fit.target.trees.reported_years)
    return table.assign(ess_bulk=fit.results.biomass_ess, r_hat=fit.results.biomass_r_hat).dropna(subset="mean")
