#!/usr/bin/env bash
# shellcheck source=tests/packaging/common.sh
source "$(dirname "$0")/common.sh"

wheel=$(package wheel)
python=$(environment_for tests/environment.yml)/bin/python
"$python" -m venv --without-pip venv
"$python" -m pip --python venv/bin/python install --quiet --no-index "$wheel"
check_installation "$work/venv"
venv/bin/linkcheck --strict --verify audit "$wheel" venv
"$python" -m pip install --quiet --no-index --target folder "$wheel"
check_installation "$work/folder"

"$python" -m pip --python venv/bin/python uninstall --quiet --yes linkcheck
[[ ! -e venv/bin/linkcheck && ! -e venv/libexec/linkcheck/linkcheck-main ]]
