"""Hyperparameters that several curves share, so that setting one sets it in all of them."""

from treegrowth.posterior.priors import Hyperparameter

DIAMETER = Hyperparameter("diameter", "Largest plausible diameter", "cm", 150, 5, 1000)
GROWTH_RATE = Hyperparameter("growth_rate", "Fastest plausible growth rate", "cm/year", 2, 0.05, 20)
TOTAL_GROWTH = Hyperparameter("total_growth", "Largest plausible rise in diameter", "cm", 30, 2, 500)
HALF_TIME = Hyperparameter(
    "half_time",
    "Longest plausible time between the middle of the study and the middle of the rise",
    "years",
    50,
    5,
    500,
)
TAPE_ERROR = Hyperparameter("tape_error", "Largest plausible σ of a measurement", "cm", 0.25, 0.02, 10)
