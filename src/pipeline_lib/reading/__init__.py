"""From files as people save them to the document table, and its split."""
