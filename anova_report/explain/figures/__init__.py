"""Charts as SVG and PNG.

Each kind of chart has a module that lays it out on a `Sheet`, in points, by measuring its own
text. `drawing.draw` then writes the sheet as SVG, or has matplotlib paint its pixels.
"""
