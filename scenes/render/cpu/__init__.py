"""A rasteriser in Numba. It draws in bands of rows that stay in the processor's cache, in three passes.

1. `culling` drops clusters of 32 triangles that are out of view or hidden. It changes no pixel.
2. `visibility` finds each pixel's triangle. Its coordinates are homogeneous, so triangles leave no cracks.
3. `shading` colours each pixel once.

A dense room does not fit in the cache, so each pass asks for triangles and texels before it needs them.
"""
