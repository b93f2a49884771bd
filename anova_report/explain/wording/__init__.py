"""Names, roundings and phrases that the sections share."""
