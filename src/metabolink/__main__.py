from metabolink.cli import main

main(prog_name="metabolink")
