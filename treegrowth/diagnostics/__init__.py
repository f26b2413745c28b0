"""Whether the sampler did its job, and which tree troubled it."""
