#!/usr/bin/env bash
# shellcheck source=tests/packaging/common.sh
source "$(dirname "$0")/common.sh"

# The second installation replaces the first.
for _ in 1 2; do cmake --install "$root/build/release" --prefix "$work/prefix" >/dev/null; done
check_installation "$work/prefix"
[[ $(readelf --dynamic prefix/libexec/linkcheck/linkcheck-main) == *"rpath: [\$ORIGIN]"* ]]

# The CMake function, found through the program on PATH.
mkdir project
expand_source main:serve >project/app.c
expand_source serve >project/core.c
expand_source plugin:main >project/plugin.c
expand_source plugin:absent >project/stale.c
cat >project/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.15)
project(sample C)
find_package(linkcheck 0.1 REQUIRED)
add_library(core SHARED core.c)
add_library(archive STATIC core.c)
foreach(name app lost fragile excused)
    add_executable(${name} app.c)
    target_link_libraries(${name} core)
endforeach()
add_library(plugin MODULE plugin.c)
add_library(stale MODULE stale.c)
set_target_properties(app PROPERTIES ENABLE_EXPORTS ON)
set_target_properties(lost PROPERTIES SKIP_BUILD_RPATH ON)
set_target_properties(fragile excused PROPERTIES BUILD_RPATH relative)
install(TARGETS app DESTINATION bin)
linkcheck_target(app)
linkcheck_target(core)
linkcheck_target(archive)
linkcheck_target(lost)
linkcheck_target(fragile STRICT)
linkcheck_target(excused STRICT IGNORE unsafe-rpath)
linkcheck_target(plugin HOST app)
linkcheck_target(stale HOST app)
END
PATH=$work/prefix/bin:$PATH cmake -S project -B 'build folder' >/dev/null

make_targets() { cmake --build 'build folder' --target "$@" 2>&1 | tee log; }
fails_with() {
  if make_targets "$1" >/dev/null; then return 1; fi
  grep -qF "[$2]" log
}
make_targets plugin app archive excused
if grep -E 'warning|error' log; then false; fi
fails_with lost library-not-found
fails_with lost library-not-found # again: a failed check does not leave the target up to date
fails_with fragile unsafe-rpath
fails_with stale undefined-symbol

# A change of the host checks the plug-in again.
expand_source api >>project/app.c
expand_source plugin:api >project/plugin.c
make_targets plugin >/dev/null
expand_source main:serve >project/app.c
fails_with plugin undefined-symbol
