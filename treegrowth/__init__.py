"""Tree Growth Workshop: Bayesian modelling with real trees."""

__version__ = "0.2.0"
