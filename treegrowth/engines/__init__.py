"""What runs Stan: the toolchain, compiled programs and supervised processes."""
