"""From terms to features: counting, selection and weighting."""
