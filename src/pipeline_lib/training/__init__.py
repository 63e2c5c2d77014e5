"""The train stage: joins features and models, fold by fold, and scores the result."""
