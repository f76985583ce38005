"""Graded coursework on Otter-Grader. Students import only `checks`; the rest is for instructors."""
