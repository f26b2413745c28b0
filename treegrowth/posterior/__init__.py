"""What every kind of model shares: priors, the target of a fit, its draws and their estimators."""
