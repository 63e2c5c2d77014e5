# yaml-language-server: $schema=../schema.json
#
# Topics: Ken Lang's 20 Newsgroups, in Jason Rennie's split by date. Put the archive beside this
# file, or add `--config corpus=PATH`:
#
#   snakemake --cores 2 --configfile config/examples/20newsgroups.yaml
corpus: {path: 20news-bydate.tar.gz, encoding: latin-1}

experiments:
  # How the score follows the number of features, for three ways of choosing them.
  selection:
    model: {alpha: 0.1}
    sweep:
      select.score: [df, chi2, mi]
      select.keep: [100, 1000, 10000, 30000, 100000]
  complement_nb:
    features: {words: {max_n: 2, min_df: 2}}
    model: {method: complement_nb, alpha: 0.3}
  nbsvm:
    features: {words: {max_n: 2, min_df: 2}}
    model: {method: nbsvm, alpha: 0.25, class_weight: balanced}
