"""Word vectors: counting, training, testing and querying."""
