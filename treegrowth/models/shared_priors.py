"""Hyperparameters that several curves share, so that setting one sets it in all of them."""

from treegrowth.posterior.priors import Hyperparameter

DIAMETER = Hyperparameter("diameter", "Largest plausible diameter", "cm", 150, 5, 1000)
GROWTH_RATE = Hyperparameter("growth_rate", "Fastest plausible growth", "cm/year", 2, 0.05, 20)
TOTAL_GROWTH = Hyperparameter("total_growth", "Largest plausible growth between plateaus", "cm", 30, 2, 500)
HALF_TIME = Hyperparameter("half_time", "Furthest plausible half-way year from mid-record", "years", 50, 5, 500)
TAPE_ERROR = Hyperparameter("tape_error", "Largest plausible σ of a reading", "cm", 0.25, 0.02, 10)
