"""The report: for each section a module gathers the facts, and a template words them."""
