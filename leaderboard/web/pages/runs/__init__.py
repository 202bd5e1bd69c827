"""Pages for submitting, following and publishing a run."""
