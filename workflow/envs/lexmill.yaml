# Used only with `--software-deployment-method conda`. A test keeps it in step with pyproject.toml.
channels: [conda-forge]
dependencies:
  - python>=3.11
  - pip
  - pip:
      - annotated-types>=0.7
      - fastexcel>=0.22
      - jinja2>=3.1
      - llvmlite>=0.50
      - matplotlib>=3.11
      - numba>=0.68,<0.70
      - numpy>=2.4
      - polars>=2.2,<3
      - pyarrow>=27
      - pydantic>=2.14
      - pystemmer>=3.1
      - pyyaml>=6
      - scikit-learn>=1.9
      - scipy>=1.17
      - simplemma>=2,<3
      - snakemake>=9.27,<10
      - stopwordsiso>=0.6
      - threadpoolctl>=3.5
      - xxhash>=3.5
