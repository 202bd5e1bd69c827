"""What only the mapping track shows."""
