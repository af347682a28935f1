# shellcheck shell=bash
# Finds or installs what ./dev needs. Each `need_` function is quick when there is nothing to do.

: "${root:?}"
tools=${XDG_CACHE_HOME:-$HOME/.cache}/leakfarm/tools

say() { echo "dev: $*" >&2; }

fail() {
  say "$@"
  exit 3
}

have() { command -v "$1" >/dev/null; }

need_debian_packages() {
  local installed package missing=() sudo=()
  have dpkg-query || fail "./dev installs Debian packages, and this is not Debian. It needs: $*"
  installed=$(dpkg-query --show --showformat='${db:Status-Status} ${Package}\n' "$@" 2>/dev/null || true)
  for package; do
    [[ $installed$'\n' == *"installed $package"$'\n'* && $installed$'\n' != *"-installed $package"$'\n'* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  say "installing with apt: ${missing[*]}"
  ((EUID == 0)) || sudo=(sudo)
  "${sudo[@]}" apt-get -qq update >&2
  DEBIAN_FRONTEND=noninteractive "${sudo[@]}" apt-get -qq install --yes --no-install-recommends \
    "${missing[@]}" >&2
}

# Installs NAME=VERSION from conda-forge into $tools/NAME-VERSION. Fails without a conda client.
conda_package() {
  local prefix=$tools/${1/=/-} client
  [[ -e $prefix/.complete ]] && return
  for client in micromamba mamba conda; do
    have $client || continue
    say "installing $1 from conda-forge into $prefix"
    rm -rf "$prefix"
    $client create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$1" >&2 &&
      touch "$prefix/.complete" && return
  done
  return 1
}

# It is often installed as `bazel`. Debian's own `bazel` script mentions it, but not its variables.
have_bazelisk() {
  local program
  have bazelisk && return
  program=$(command -v bazel) || return
  [[ $(readlink -f "$program") == *bazelisk* ]] || grep -qa BAZELISK_HOME "$program"
}

need_bazel() {
  local version
  version=$(<"$root/.bazelversion")
  if have_bazelisk; then
    bazel=("$(command -v bazelisk || command -v bazel)")
  elif conda_package "bazel=$version"; then
    local prefix=$tools/bazel-$version
    local unpacked=("$prefix"/share/bazel/install/*/)
    bazel=(env "JAVA_HOME=$prefix/lib/jvm" "$prefix/bin/bazel-real" --nosystem_rc "--install_base=${unpacked[0]}")
  else
    need_debian_packages bazel-bootstrap bazel-rules-java
    bazel=(bazel-4 --noworkspace_rc --bazelrc=tools/common.bazelrc)
  fi
}

run_bazel() { (cd "$root" && "${bazel[@]}" "$@"); }

need_compiler() {
  need_debian_packages g++ lld pkg-config protobuf-compiler protobuf-compiler-grpc \
    libabsl-dev libarchive-dev libcli11-dev libcpp-httplib-dev libgmock-dev libgrpc++-dev \
    libgtest-dev libhwy-dev libkainjow-mustache-dev libprotobuf-dev libre2-dev libspdlog-dev libsqlite3-dev libsqlitecpp-dev \
    libssl-dev libyaml-cpp-dev nlohmann-json3-dev prometheus-cpp-dev
  need_bazel
}

need_browser() { need_debian_packages chromium chromium-headless-shell chromium-sandbox xvfb; }

# Puts a major version of Node in $tools/nodejs-VERSION/bin. Debian 12's own is 18.
install_node() {
  local prefix=$tools/nodejs-$1 package
  conda_package "nodejs=$1" && return
  have npm || need_debian_packages npm
  package=node-linux-$(node --print process.arch)
  say "installing $package@$1 from npm into $prefix"
  mkdir -p "$prefix/bin"
  npm install --prefix "$prefix" --ignore-scripts --loglevel=error "$package@$1" >&2
  ln -sf "../node_modules/$package/bin/node" "$prefix/bin/node"
  touch "$prefix/.complete"
}

need_node() {
  install_node 24
  PATH=$tools/nodejs-24/bin:$PATH
}

# Installs the locked npm packages of each folder, unless they are there already.
need_npm_packages() {
  local folder
  need_node
  for folder; do
    cmp -s "$root/$folder/package-lock.json" "$root/$folder/node_modules/.installed" && continue
    say "installing the npm packages of $folder/package.json"
    (cd "$root/$folder" && npm ci --ignore-scripts --legacy-peer-deps --loglevel=error >&2 &&
      cp package-lock.json node_modules/.installed)
  done
}

need_linters() {
  need_debian_packages clang-format-19 clang-tidy-19 git shellcheck
  if conda_package buildifier=8; then
    PATH=$tools/buildifier-8/bin:$PATH
  else
    have buildifier || fail "buildifier is missing: install it, or a conda client such as micromamba"
  fi
}
