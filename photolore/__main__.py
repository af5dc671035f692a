from photolore.cli import main

main()
