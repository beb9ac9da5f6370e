# Packs the install tree that `scripts/package conda` has made.
package:
  name: linkcheck
  version: ${{ env.get("LINKCHECK_VERSION") }}

source:
  path: ${{ env.get("LINKCHECK_TREE") }}
  use_gitignore: false

build:
  number: 0
  script: cp -R bin libexec share "$PREFIX"
  # The libraries stay private and unchanged, so that linkcheck still starts in an environment that is broken.
  dynamic_linking:
    binary_relocation: false
  prefix_detection:
    ignore: true

requirements:
  run:
    - __glibc >=2.17

tests:
  - script: linkcheck --strict "$PREFIX/libexec/linkcheck/linkcheck-main"

about:
  summary: Tells whether a Linux binary will link or load, why not, and what cures it
