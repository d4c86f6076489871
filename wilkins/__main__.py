from wilkins.cli import main

main()
