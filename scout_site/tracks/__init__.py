"""What the built-in tracks add to the site and to the command line."""
