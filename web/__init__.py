"""Builds the website: runs the chapters, and extends Sphinx."""
