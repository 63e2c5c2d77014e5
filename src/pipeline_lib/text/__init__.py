"""From text to tokens, and from words to terms."""
