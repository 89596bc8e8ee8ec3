"""What scripts/make_assets.py makes. Every random number is seeded."""
