# Tools that the tests run. They go last on PATH, so the machine's own come first.
# scripts/install-judges has those that conda-forge lacks, or that are too large for the few tests that use them.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - gcc=14
  - gxx=14
  - binutils
  - make
  - cmake>=3.29
  - ninja
  - git
  - lld
  - mold
  - patchelf
  - auditwheel=6.6.0
  - graphviz
  - fish
  - zsh
  - jsonschema
  - pip
  - pipx
  - setuptools
  - wheel
  - hatchling
  - meson-python
  - maturin
  - zip
  - python-build
