# The recommended experiments. To run them on your own corpus:
#   snakemake --cores 2 --config corpus=reviews.csv
# config/README.md lists every setting.
corpus: example/articles.csv

experiments:
  naive_bayes:
    terms: {normalize: auto}
    sweep:
      select.score: [df, chi2, mi]
      select.keep: [100, 1000, 10000]
  complement_nb:
    features: {words: {max_n: 2}}
    model: {method: complement_nb, alpha: 0.3}
  svm:
    features: {words: {max_n: 2}}
    model: {method: svm}
  nbsvm:
    tokens: {punctuation: true}
    features: {words: {max_n: 2, min_df: 2}}
    model: {method: nbsvm}
