# What scripts/package makes the packages with.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - wheel
  - patchelf
  - rattler-build
  - spdlog  # for its licence: LIEF holds a copy
