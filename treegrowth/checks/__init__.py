"""Whether a growth curve describes the trees: residuals, predictive checks, forecasts and comparison."""
