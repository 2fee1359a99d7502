from evosim.cli import main

main()
