"""Benchmark cases and their baselines."""
