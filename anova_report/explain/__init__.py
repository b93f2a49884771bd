"""Records to sentences, tables and figures. No statistics are computed here."""
