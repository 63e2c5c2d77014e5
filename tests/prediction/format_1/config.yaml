# How the two models beside this file were trained. expected.csv holds the workflow's predictions
# for their first test documents.
corpus: ../../../config/example/articles.csv
report: false
experiments:
  naive_bayes:
    terms: {normalize: stem}
    select: {score: chi2, keep: 200}
  nbsvm:
    features:
      words: {max_n: 2}
      chars: {min_n: 5, weight: tfidf}
    select: {score: chi2, keep: 400}
    model: {method: nbsvm}
