"""One OpenGL renderer, which draws scenes for every display."""
