# yaml-language-server: $schema=../schema.json
#
# Several labels per document: the ModApte split of Reuters-21578, as a table with the columns id,
# text, labels (a list) and split. Put it beside this file, or add `--config corpus=PATH`:
#
#   snakemake --cores 2 --configfile config/examples/reuters.yaml
corpus: {path: reuters.parquet, id: id, label: labels}
split: {column: split}
features: {words: {min_df: 2}}

experiments:
  naive_bayes:
    select: {score: chi2, per_class: true}
    sweep:
      select.keep: [10, 50]
  # Most of the 90 topics are rare, which `balanced` makes up for.
  svm:
    model: {method: svm}
    sweep:
      model.class_weight: [null, balanced]
