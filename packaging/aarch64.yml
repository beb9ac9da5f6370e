# The cross compiler of `scripts/package --arch aarch64`. The libraries are those of ../environment.yml, for AArch64.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx_linux-aarch64=14
  - sysroot_linux-aarch64=2.17
