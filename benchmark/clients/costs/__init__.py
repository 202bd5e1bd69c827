"""What replies cost, and keeping a run within its cap."""
