# Reads terms. Writes collocations.
