"""An instructor's own version of the workshop, read from a folder."""
