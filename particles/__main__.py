"""`python -m particles`."""

from particles.cli.main import main

main()
