from annualbert.cli import main

main()
