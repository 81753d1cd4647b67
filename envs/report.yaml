# The report.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - backports.zstd>=1.0; python_version < '3.14'
      - chardet==7.8.0
      - filelock>=4.7
      - jinja2>=3.1
      - matplotlib>=3.9
      - numpy>=2
      - orjson>=3.9
      - pandas>=3
      - pebble>=5.2
      - pyarrow>=17
      - pydantic>=2.8
      - pylatexenc>=2.10
      - pyyaml>=6
      - safetensors>=0.4
      - scipy>=1.13
