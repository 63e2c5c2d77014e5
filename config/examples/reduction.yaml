# How small can a model get without losing accuracy? Each experiment shapes the vocabulary in one
# way. Compare `n_features` and `cv_score` in results/leaderboard.csv.
#
#   snakemake --cores 2 --configfile config/examples/reduction.yaml
#
# Add `--config corpus=reviews.csv` for your own corpus. `nouns` needs spaCy and its English model,
# and `hypernyms` needs WordNet: see docs/text.md.
corpus: ../example/articles.csv
model: {method: complement_nb, alpha: 0.3}

experiments:
  no_reduction: {}
  stop_words:
    terms: {stopwords: true}
  stems:
    terms: {normalize: stem}
  lemmas:
    terms: {normalize: lemma}
  nouns:
    terms: {pos: [NOUN, PROPN]}
  hypernyms:
    terms: {normalize: lemma, hypernyms: 1}
  phrases:                 # this one adds features; a small corpus needs a low count
    phrases: {score: llr, min_count: 2}
