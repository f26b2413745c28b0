"""What runs Stan: CmdStan with its toolchain, stanli, and the supervised processes of both."""
