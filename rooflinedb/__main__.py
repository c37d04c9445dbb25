"""`python -m rooflinedb`."""

from rooflinedb.cli import main

main()
