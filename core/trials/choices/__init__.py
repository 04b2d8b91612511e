"""Reading which option a free reply chooses."""
