"""The `gl` renderer: OpenGL 3.3 over EGL, with no display."""
