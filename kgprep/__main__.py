from kgprep.cli.app import main

main()
