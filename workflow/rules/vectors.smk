# Reads terms. Writes word vectors and their test scores.
