# shellcheck shell=bash
# `./dev lint`. Runs every tool, then fails if any of them did.

: "${root:?}"

files() { git ls-files --cached --others --exclude-standard -z -- "$@"; }

tidy() {
  local flags
  read -ra flags < <(pkg-config --cflags cpp-httplib spdlog)
  # Building makes the generated headers.
  run_bazel build //... || return
  files '*.cc' | xargs -0 -P "$(nproc)" -I FILE clang-tidy-19 --quiet FILE -- -fno-caret-diagnostics \
    -std=c++20 -Wall -Wextra -Wthread-safety -Wno-missing-field-initializers -Wno-deprecated-declarations \
    -iquote . -isystem bazel-bin "${flags[@]}"
}

lint() {
  local failed=0 format=(--dry-run --Werror) buildifier=(--mode=check --lint=warn) eslint=()
  if [[ ${1:-} == --fix ]]; then
    format=(-i) buildifier=(--mode=fix --lint=warn) eslint=(--fix)
  fi
  cd "$root" || return
  files '*.cc' '*.h' '*.proto' | xargs -0 clang-format-19 "${format[@]}" || failed=1
  # The native C++ rules are the ones that need no download.
  files WORKSPACE '*BUILD' '*.bzl' | xargs -0 buildifier "${buildifier[@]}" \
    --warnings=-native-cc-binary,-native-cc-library,-native-cc-test,-native-proto || failed=1
  files dev .ci/run '*.sh' | xargs -0 shellcheck --external-sources || failed=1
  node_modules/.bin/eslint "${eslint[@]}" . || failed=1
  node_modules/.bin/tsc --project . || failed=1
  [[ ${1:-} == --fix ]] || tidy || failed=1
  return $failed
}
