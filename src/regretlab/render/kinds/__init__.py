"""One module for each kind of figure. Its `draw(view, ax)` returns the numbers and a caption."""
