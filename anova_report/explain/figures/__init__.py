"""Charts drawn with matplotlib.

Each kind of chart has a module that lays it out on a `Sheet`, in points, by measuring its own
text. `drawing.draw` then has matplotlib's renderers paint the sheet once.
"""
