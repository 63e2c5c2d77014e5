"""The results stage: ranks the runs and lays out what is published."""
