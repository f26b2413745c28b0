"""A fit as a zip that repeats it anywhere, with CmdStanPy alone."""

import io
import zipfile
from typing import Any

from treegrowth.engines.toolchain import find_toolchain
from treegrowth.fitting.request import Request, to_json

BUNDLE_VERSION = 1
_SCRIPT = '''"""Repeats a fit from the Tree Growth Workshop, which ran it with CmdStan {version}.

    pip install cmdstanpy
    python -m cmdstanpy.install_cmdstan
    python reproduce.py

about.json has the trees' ids, in the order of the parameters. Another compiler gives other draws of the same posterior.
"""

from pathlib import Path

from cmdstanpy import CmdStanModel

here = Path(__file__).resolve().parent
model = CmdStanModel(stan_file=here / "model.stan")
fit = model.sample(
    data=str(here / "data.json"),
    inits=[str(here / f"start_{{chain}}.json") for chain in range(1, {chains} + 1)],
{options}    show_progress=False,
)
summary = fit.summary()
summary.to_csv(here / "summary.csv")
print(summary)
print(fit.diagnose())
'''


def bundle(request: Request[Any]) -> bytes:
    settings, trees = request.settings, request.target.trees
    options: dict[str, object] = {
        "chains": settings.chains,
        "seed": settings.seed,
        "iter_warmup": settings.warmup,
        "iter_sampling": settings.draws,
        "adapt_delta": settings.target_acceptance,
        "max_treedepth": settings.max_depth,
    }
    about = {"format": BUNDLE_VERSION, "trees": trees.ids, "species": trees.species_codes, "data_credit": trees.credit}
    files = {"model.stan": request.code, "data.json": request.stan_data, "about.json": to_json(about)}
    files |= {f"start_{chain + 1}.json": request.starting_values(chain) for chain in range(settings.chains)}
    if request.metric:
        files["metric.json"] = request.metric
        phases = ("adapt_init_phase", "adapt_metric_window", "adapt_step_size")
        options |= {"inv_metric": 'str(here / "metric.json")'} | dict(
            zip(phases, settings.one_long_window, strict=True)
        )
    lines = "".join(f"    {name}={value},\n" for name, value in options.items())
    files["reproduce.py"] = _SCRIPT.format(version=find_toolchain().version, chains=settings.chains, options=lines)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return packed.getvalue()
