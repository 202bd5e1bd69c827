"""What every package needs and that knows no scene: errors, files and the disk."""
