"""Typed settings, and the way from YAML to validated runs. Imports no numeric library.

The blocks are plain frozen dataclasses. Only `validation` imports pydantic, so a job that receives
its settings does not pay for that import. A field's docstring is its entry in the config reference.
"""
