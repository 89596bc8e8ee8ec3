"""Cameras from 3-D programs, in glTF and USD."""
