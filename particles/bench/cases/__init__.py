"""The benchmark's cases, one module for each part of the product."""
