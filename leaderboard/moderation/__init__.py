"""What staff do to runs, accounts and hidden splits."""
