"""Lessons: files of data that set a lab up, ask for a prediction, and explain what ran."""
