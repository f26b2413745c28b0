"""A learner's own Stan program: checking it, its starters, and what it is fitted to."""
