from rooflinedb.cli import main

main()
