# For scripts/check-aarch64. It cannot share a prefix with the cross compiler, whose C library is older than it asks for.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - qemu-execve-aarch64
