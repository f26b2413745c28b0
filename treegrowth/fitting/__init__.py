"""From a request to a diagnosed fit: toolchain, workers and cache."""
