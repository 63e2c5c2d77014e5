# The recommended experiments. To run them on your own corpus:
#   snakemake --cores 2 --config corpus=reviews.csv
# Cross-validation picks the best run, which becomes results/best. config/README.md lists every
# setting, and docs/models.md says why these were chosen.
corpus: example/articles.csv

experiments:
  # The textbook pipeline: normalized words, a few selected features, multinomial Naive Bayes.
  naive_bayes:
    terms: {normalize: auto}
    sweep:
      select.score: [df, chi2, mi]
      select.keep: [100, 1000, 10000, 30000]

  # The strongest Naive Bayes. Like the one above it streams, so it takes a corpus of any size.
  complement_nb:
    features: {words: {max_n: 2, min_df: auto}}
    model: {method: complement_nb, alpha: 0.3}

  # A linear SVM on TF-IDF is close to the best everywhere, and the best with several labels.
  svm:
    features: {words: {min_df: auto}}
    # Keeps every feature, unless there are so many classes that the weights would fill the memory.
    select: {score: df, keep: null, max_weights: 30000000}
    model: {method: svm}
    sweep:
      features.words.max_n: [1, 2]
      model.class_weight: [null, balanced]

  # Character n-grams help with short texts, typing errors and languages rich in word forms.
  svm_chars:
    tokens: {punctuation: true}
    features:
      words: {max_n: 2, min_df: auto}
      chars: {min_n: 3, max_n: 4, min_df: auto}
    select: {score: df, keep: null, max_weights: 30000000}
    model: {method: svm, C: 0.5}

  # NBSVM wins on long texts: word pairs for topics ...
  nbsvm:
    features: {words: {max_n: 2, min_df: auto}}
    select: {score: df, keep: null, max_weights: 30000000}
    model: {method: nbsvm, alpha: 0.25, class_weight: balanced}

  # ... and triples with punctuation for sentiment and style.
  nbsvm_trigrams:
    tokens: {punctuation: true}
    features: {words: {max_n: 3, min_df: auto}}
    select: {score: df, keep: null, max_weights: 30000000}
    model: {method: nbsvm}

  # Word vectors, for `lexmill similar results/experiments/vectors WORD`.
  vectors:
    task: embed
    vectors: {method: svd}
