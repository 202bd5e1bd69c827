"""`scout view`: a site that lasts as long as the command, and holds only the runs that it was given."""
