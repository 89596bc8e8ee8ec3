"""Experiments that check the solvers against published results and conservation laws."""
