"""The one reader of CSV and other text tables, which both lists of particles and frame logs go through."""
