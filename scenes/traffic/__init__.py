"""Traffic scenarios: their stored form, the generator, the importer, and drawing them."""
