"""The regression of growth on drivers, for ordinary censuses, and its forecasts."""
