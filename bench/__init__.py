"""Benchmarks and recorded experiments."""
