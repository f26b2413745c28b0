"""The lesson: its outline, its questions and their grading, and each step's fit."""
