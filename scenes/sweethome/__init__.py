"""Sweet Home 3D's furniture libraries: which models Scout uses, who made them, and how to read them."""
