from scout_site.cli import main

main(prog_name="scout")
