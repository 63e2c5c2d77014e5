"""Saved models, and labelling new documents with them."""
