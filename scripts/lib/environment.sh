# shellcheck shell=bash
# Creates the conda environments and builds in them. Sourced by the scripts; prints only to stderr.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)

# conda_tool: prints the path of the user's micromamba, mamba or conda, or nothing.
conda_tool() { type -P micromamba mamba conda "${MAMBA_EXE:-}" "${CONDA_EXE:-}" | head -n 1 || true; }

announce() { echo "linkcheck: $*" >&2; }

# specification FILE [PLATFORM]: the file as it holds for this machine, or only its libraries for another.
specification() {
  if [[ -n ${2:-} ]]; then
    echo "# for $2"
    sed '/^dependencies:/,/# The libraries/{/^  /d}' "$root/$1"
  elif [[ $(uname -m) == aarch64 ]]; then
    sed 's/_linux-64/_linux-aarch64/' "$root/$1"
  else
    cat "$root/$1"
  fi
}

# create_environment PREFIX FILE [PLATFORM]: a terminal also gets the conda tool's own progress bars.
create_environment() {
  local tool quiet=--quiet
  tool=$(conda_tool)
  if [[ -z $tool ]]; then
    announce "building needs micromamba, mamba or conda on PATH; install one (none needs root):" \
      "https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html"
    return 2
  fi
  announce "downloading the packages of $2 into $1; this is done once"
  [[ ! -t 2 ]] || quiet=
  rm -rf "$1"
  specification "${@:2}" >"$1.yml"
  if ! env ${3:+CONDA_SUBDIR="$3"} CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true \
    "$tool" env create $quiet --prefix "$1" --file "$1.yml" >&2; then
    announce "${tool##*/} cannot install the packages of $2${3:+ for $3}; $1.yml lists them"
    return 2
  fi
  touch "$1/.complete"
}

# environment_for FILE [PLATFORM]: prints the prefix of the environment that FILE describes, creating it if need be.
# The prefix is named after the file's content, so checkouts share it and a changed file gets a new one.
environment_for() {
  local cache=${LINKCHECK_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/linkcheck} prefix
  prefix=$cache/env-$(specification "$@" | sha256sum | cut -c1-12)
  if [[ ! -e $prefix/.complete ]]; then
    mkdir -p "$cache"
    {
      flock 3 # another checkout may be creating it
      [[ -e $prefix/.complete ]] || create_environment "$prefix" "$@" || return
    } 3>"$prefix.lock"
  fi
  echo "$prefix"
}

# use_clang: sets LINKCHECK_CLANG, which the presets that build with Clang read.
use_clang() {
  LINKCHECK_CLANG=$(environment_for .ci/environment.yml)/bin || return
  export LINKCHECK_CLANG
}

# use_cross_compiler: sets the two prefixes that the preset `aarch64` reads.
use_cross_compiler() {
  LINKCHECK_TARGET=$(environment_for environment.yml linux-aarch64) || return
  LINKCHECK_CROSS=$(environment_for packaging/aarch64.yml) || return
  export LINKCHECK_TARGET LINKCHECK_CROSS
}

# in_build_environment COMMAND...: runs COMMAND with the pinned toolchain and none of the user's build flags.
in_build_environment() {
  local prefix
  prefix=$(environment_for environment.yml) || return
  env -u CFLAGS -u CXXFLAGS -u CPPFLAGS -u LDFLAGS -u CPATH -u LIBRARY_PATH -u LD_LIBRARY_PATH -u LD_PRELOAD \
    PATH="$prefix/bin:$PATH" CMAKE_PREFIX_PATH="$prefix" CXX="$prefix/bin/$(uname -m)-conda-linux-gnu-g++" \
    CCACHE_BASEDIR="$root" CCACHE_NOHASHDIR=1 CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime "$@"
}

# show_progress: passes Ninja's output to stderr, less what it says when there is nothing to do. On a terminal, each
# step takes the place of the one before.
show_progress() {
  local line erase=''
  while IFS= read -r line; do
    [[ $line != *'Re-checking globbed directories...' && $line != 'ninja: no work to do.' ]] || continue
    if [[ -t 2 && ${TERM:-dumb} != dumb && $line == 'linkcheck: building ['* ]]; then
      erase=$'\r\e[K'
      printf '%s%.79s' "$erase" "$line"
    else
      printf '%s%s\n' "$erase" "$line"
      erase=''
    fi
  done >&2
  printf '%s' "$erase" >&2
}

# build PRESET [TARGET...]: configures build/PRESET unless that is done for this environment, then builds.
build() {
  local preset=$1 folder=$root/build/$1 jobs=${LINKCHECK_JOBS:-$(nproc)} prefix
  shift
  prefix=$(environment_for environment.yml) || return
  if [[ ! -e $folder/build.ninja ]] || ! grep -qF "$prefix" "$folder/CMakeCache.txt"; then
    announce "configuring build/$preset; the first build then takes a few minutes"
    (cd "$root" && in_build_environment cmake --fresh --preset "$preset" --log-level=warning) >&2 || return
  elif [[ $root/CMakePresets.json -nt $folder/build.ninja ]]; then
    (cd "$root" && in_build_environment cmake --preset "$preset" --log-level=warning) >&2 || return
  fi
  NINJA_STATUS='linkcheck: building [%f/%t] ' in_build_environment cmake --build "$folder" --parallel "$jobs" \
    ${1:+--target "$@"} | show_progress
  return "${PIPESTATUS[0]}"
}
