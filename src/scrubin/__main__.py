from scrubin.cli.main import main

main()
