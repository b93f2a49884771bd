"""Chart records as matplotlib figures.

Each kind of chart has a module whose `draw` fills a `ChartArea` of a `Canvas`. It measures its own
text and fixes its own axes, in points from the top left, which costs far less than a layout engine.
"""
