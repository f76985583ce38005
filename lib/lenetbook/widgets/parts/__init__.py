"""Shared drawing parts. Each function returns a string of HTML or SVG."""
