#!/usr/bin/env bash
# shellcheck source=tests/packaging/common.sh
source "$(dirname "$0")/common.sh"

tarball=$(package tarball)
mkdir 'any place' links
tar --extract --file "$tarball" --directory 'any place'
folders=("$work/any place"/*)
bundle=${folders[0]}
[[ ${#folders[@]} == 1 && ${bundle##*/}.tar.gz == "${tarball##*/}" ]]

ln -s "$bundle/bin/linkcheck" links/linkcheck
check_installation "$bundle" "$work/links/linkcheck"
for name in libarchive liblief libstdcxx libzip openssl cli11 rapidjson spdlog; do
  compgen -G "$bundle/share/licenses/linkcheck/$name/*" >/dev/null
done
grep -q 'Version 3' "$bundle/share/licenses/linkcheck/libstdcxx/COPYING3"
grep -A3 '^libiconv ' "$bundle/share/licenses/linkcheck/INDEX" | grep -q 'recipe: .* at '

# By its own judgement it is whole, and loads on glibc 2.17.
links/linkcheck --strict audit "$bundle"
old=$(environment_for environment.yml)/$(uname -m)-conda-linux-gnu/sysroot
mkdir old
cp -a "$old/lib64" old
cp -a "$bundle/libexec/linkcheck" old
links/linkcheck --strict --quiet --sysroot old old/linkcheck/*

# That glibc agrees: its loader runs the program, and with --verify the libraries that are opened late.
# shellcheck source=fixtures/audit/builders.sh
FIXTURES=$root/fixtures && source "$root/fixtures/audit/builders.sh"
library stage/sample/libsample.so sample
pack_wheel sample "py3-none-linux_$(uname -m)"
patchelf --set-interpreter "$work/old/lib64/ld-2.17.so" old/linkcheck/linkcheck-main
LD_BIND_NOW=1 LD_LIBRARY_PATH=$work/old/lib64 old/linkcheck/linkcheck-main --verify sample-*.whl

# Those cost nothing at start-up. A new call to one of them needs its line in src/cli/delayed_libraries.cpp.
if ldd "$bundle/libexec/linkcheck/linkcheck-main" | grep -E 'lib(archive|zip|crypto|isal)\.so'; then false; fi
