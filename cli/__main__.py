from mindbus.cli.main import main

main()
