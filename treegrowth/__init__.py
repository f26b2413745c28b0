"""Tree Growth Workshop: Bayesian modelling with real trees."""
