# shellcheck shell=bash
# Shared by the scripts. Sourcing it moves to the root of the checkout.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

build_packages=(
  libfuzzer-22-dev ninja-build ocl-icd-opencl-dev opencl-clhpp-headers librapidcheck-dev
  libcli11-dev nlohmann-json3-dev libpugixml-dev libdw-dev libelf-dev zlib1g-dev liblzma-dev
  libbz2-dev libzstd-dev pocl-opencl-icd libgtest-dev libgmock-dev python3 clang-22
  libclang-rt-22-dev
)

# Installs those of the Debian packages that are missing.
install_packages() {
  local missing=() sudo=() package
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian or a relative: install the equivalents of $*" >&2
    return
  fi
  for package in "$@"; do
    [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || sudo=(sudo)
  echo "Installing ${missing[*]}"
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Builds the targets in build/. CMAKE_ARGS adds to the configuration.
build() {
  local first=() extra
  install_packages "${build_packages[@]}"
  [[ -f build/CMakeCache.txt ]] || first=(-G Ninja)
  read -r -a extra <<<"${CMAKE_ARGS:-}"
  cmake -B build "${first[@]}" "${extra[@]}" --log-level=WARNING
  cmake --build build --parallel "$(nproc)" --target "$@"
}

# Where packages from conda-forge go; they are too large to fetch again for each checkout.
tools=${CLSTRESS_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/clstress}

# Installs conda-forge packages into $tools/NAME, unless that has been done.
install_conda() {
  local prefix=$tools/$1
  shift
  [[ -f $prefix/installed && $(<"$prefix/installed") == "$*" ]] && return
  if ! command -v micromamba >/dev/null; then
    echo "micromamba is needed to install $* from conda-forge" >&2
    return 1
  fi
  echo "Installing $*" >&2
  micromamba create -y -q -p "$prefix" -c conda-forge "$@" >&2 || return
  echo "$*" >"$prefix/installed"
}
