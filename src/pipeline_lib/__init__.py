"""lexmill: text mining from a corpus to evaluated models and word vectors."""
