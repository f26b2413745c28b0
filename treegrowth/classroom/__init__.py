"""Learners and what they have chosen."""
