"""From the chapters' text to notebooks. Needs neither Sphinx nor Jupyter."""
