"""`scout teach`: episodes as a dataset to fine-tune on."""
