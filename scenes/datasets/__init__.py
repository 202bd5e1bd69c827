"""Reading the files that datasets are made of."""
