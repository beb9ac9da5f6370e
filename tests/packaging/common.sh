# shellcheck shell=bash
# Sourced by each packaging test, which then runs in an empty folder outside the checkout.
set -euo pipefail
trap 'echo "failed at ${BASH_SOURCE[0]}:$LINENO: $BASH_COMMAND" >&2' ERR
set -o errtrace
# shellcheck source=scripts/lib/environment.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/lib/environment.sh"
# shellcheck source=fixtures/builders.sh
source "$root/fixtures/builders.sh"
# shellcheck source=fixtures/report/builders.sh
source "$root/fixtures/report/builders.sh"

work=$(realpath "$(mktemp -d)")
trap 'rm -rf "$work"' EXIT
cd "$work"

package() { "$root/scripts/package" --no-build --output dist "$1"; }

# check_installation PREFIX [COMMAND]: the installed linkcheck takes nothing but glibc from outside, and gives answers.
check_installation() {
  local prefix=$1 command=${2:-$1/bin/linkcheck} file library status=0
  for file in share/{man/man1/linkcheck.1,bash-completion/completions/linkcheck,zsh/site-functions/_linkcheck} \
    share/{fish/vendor_completions.d/linkcheck.fish,cmake/linkcheck/linkcheck-config.cmake}; do
    [[ -s $prefix/$file ]]
  done
  for file in "$prefix"/libexec/linkcheck/*; do
    while read -r library; do
      [[ $library == "$prefix"/* || ${library##*/} =~ ^lib(c|m|dl|rt|pthread)\.so ]]
    done < <(env -u LD_LIBRARY_PATH ldd "$file" 2>/dev/null | sed -n 's/.* => //p')
  done

  mkdir -p sample
  cd sample
  viewer
  env -i "$command" --strict --quiet bin/viewer "$prefix/libexec/linkcheck/linkcheck-main"
  rm lib/libcodec.so.2
  env -i "$command" bin/viewer >answer || status=$?
  [[ $status == 1 ]]
  grep -qF 'error[library-not-found]' answer
  cd ..
}
