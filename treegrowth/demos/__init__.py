"""Mathematics small enough to watch: curves by eye, Bayes by formula, and toy samplers."""
