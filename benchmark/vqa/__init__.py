"""Multiple-choice questions on a marked front-camera picture."""
