"""The types and formulas that the topic packages share."""
