"""What the driving track adds to the pages."""
