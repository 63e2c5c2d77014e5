# yaml-language-server: $schema=../schema.json
#
# Word vectors by counting and by predicting, and collocations, from a table with a column text.
# Put the corpus and the three test files beside this file:
#
#   snakemake --cores 2 --configfile config/examples/vectors.yaml
#   lexmill similar results/experiments/skipgram river
corpus: {path: wikipedia.parquet, label: null}
task: embed
vectors:
  dim: 100
  window: 5
  # WordSim-353, SimLex-999 and the Google analogy questions. They choose a sweep's best run.
  tests: [word-tests/wordsim353.tsv, word-tests/simlex999.txt, word-tests/questions-words.txt]

experiments:
  svd:
    vectors: {method: svd, dim: 300}
    sweep:
      vectors.power: [0, 0.25, 0.5]   # all three share one factorization
  skipgram:
    vectors: {method: skipgram}
  cbow:
    vectors: {method: cbow}
  collocations:
    task: collocations
    phrases: {max_words: 3, min_count: 20}
