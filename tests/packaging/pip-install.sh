#!/usr/bin/env bash
# pip and pipx build from a checkout with no index, and the command outlives it. ccache has the objects already.
# shellcheck source=tests/packaging/common.sh
source "$(dirname "$0")/common.sh"

tools=$(environment_for tests/environment.yml)/bin
mkdir checkout
(cd "$root" && tar --create --exclude=./build --exclude=./.git --exclude=./fixtures .) | tar --extract --directory checkout
export PIP_NO_INDEX=1 PIPX_HOME=$work/pipx PIPX_BIN_DIR=$work/links PIPX_MAN_DIR=$work/man

"$tools/python" -m venv --without-pip venv
"$tools/python" -m pip --python venv/bin/python install --quiet ./checkout
"$tools/python" -m venv "$("$tools/pipx" environment --value PIPX_SHARED_LIBS)" # else pipx fetches its own pip
"$tools/pipx" install ./checkout
rm -rf checkout
check_installation "$work/venv"
check_installation "$work/pipx/venvs/linkcheck" "$work/links/linkcheck"
