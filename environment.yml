# What builds linkcheck. scripts/linkcheck and scripts/test create this environment by themselves.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx_linux-64=14
  - sysroot_linux-64=2.17
  - cmake>=3.28
  - ninja
  - ccache
  # The libraries. A cross build takes the lines from here on, for its target.
  - liblief=0.17.6
  - cli11=2.7
  - fmt=12
  - catch2=3.16
  - nlohmann_json=3.12
  - rapidjson=1.1
  - libzip=1
  - libarchive=3.8=lgpl*  # the other build links LZO, which is under the GPL
  - openssl=3
  - isa-l=2
