"""A rasteriser in Numba. docs/rendering.md describes its passes."""
