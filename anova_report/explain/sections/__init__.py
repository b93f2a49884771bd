"""The sections of the main report, and the parts that they are made of."""
