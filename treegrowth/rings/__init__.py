"""The state-space model of rings and censuses, its latents, and biomass."""
