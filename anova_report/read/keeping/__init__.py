"""Keep the data the same from pass to pass: copies, parsed rows and fingerprints."""
