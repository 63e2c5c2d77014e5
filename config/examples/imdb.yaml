# yaml-language-server: $schema=../schema.json
#
# Sentiment: the IMDB reviews of Maas et al. (2011), as a table with the columns text, label,
# rating and split. Put it beside this file, or add `--config corpus=PATH`:
#
#   snakemake --cores 2 --configfile config/examples/imdb.yaml
corpus: {path: imdb.parquet, strip_html: true}
split: {column: split}
features: {words: {max_n: 2, min_df: 2}}

experiments:
  naive_bayes:
    features: {words: {weight: binary}}
  # Punctuation and longer n-grams carry sentiment.
  nbsvm:
    tokens: {punctuation: true}
    model: {method: nbsvm}
    sweep:
      features.words.max_n: [2, 3]
  # The same reviews, with the number of stars as the label.
  stars:
    task: regress
    corpus: {label: rating}
