"""Births: one mechanism that feeds every solver."""
