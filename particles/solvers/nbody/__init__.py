"""Gravity between the particles."""
