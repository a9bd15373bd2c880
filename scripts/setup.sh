# Set-up on Debian 12, for the other scripts to source. It moves to the project's root.

set -euo pipefail
cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.."

build_packages=(
  g++ meson ninja-build pkg-config
  libcli11-dev libcsv-dev libeigen3-dev libfmt-dev libiniparser-dev libstb-dev libxxhash-dev
  libexif-dev libpcre2-dev libutf8proc-dev nlohmann-json3-dev zlib1g-dev
  libonnx-dev libprotobuf-dev protobuf-compiler
)
test_packages=(
  cmake dataset-fashion-mnist libgmock-dev libgtest-dev libonnx-testdata python3-dev python3-venv
)
benchmark_packages=(libdnnl-dev)
lint_packages=(clang-format-16 clang-tidy-16 python3-venv)
sanitizer_packages=(clang-16 libclang-rt-16-dev lld-16 llvm-16)

venv=build/venv

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Leaves apt alone if every package is there.
install_packages() {
  local package missing=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}" >&2
  as_root apt-get update -q
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qy --no-install-recommends "${missing[@]}"
}

# The cross compiler, QEMU, and the Arm builds of the given libraries.
install_arm_packages() {
  dpkg --print-foreign-architectures | grep -qx arm64 || as_root dpkg --add-architecture arm64
  install_packages g++-aarch64-linux-gnu qemu-user libstdc++6:arm64 "${@/%/:arm64}"
}

# The copy of the list marks an installation that is whole and up to date.
install_python_tools() {
  cmp -s scripts/requirements.txt $venv/requirements.txt && return 0
  /usr/bin/python3 -m venv $venv
  $venv/bin/python -m pip install --quiet --disable-pip-version-check -r scripts/requirements.txt
  cp scripts/requirements.txt $venv/
}

is_configured() { [[ -f build/build.ninja ]]; }

# Takes a folder and Meson's options. Meson uses ccache by itself where that is installed.
configure_in() {
  if [[ -f $1/build.ninja ]]; then meson setup --reconfigure "$@"; else meson setup "$@"; fi
}

configure() { configure_in build "$@"; }

# Builds the given targets, as a user would who has not run the tests.
build_targets() {
  install_packages "${build_packages[@]}"
  is_configured || configure -Dtests=disabled -Dbenchmarks=disabled
  ninja -C build "$@" >&2
}

# Downloads SmolLM2-135M-Instruct, and quantises it to build/smollm2-q4_0.gguf.
make_small_llm() {
  install_packages python3-venv
  install_python_tools
  $venv/bin/hf download HuggingFaceTB/SmolLM2-135M-Instruct --local-dir build/smollm2 \
    --include '*.json' --include model.safetensors >&2
  build/nntr convert build/smollm2 build/smollm2-q4_0.gguf --type q4_0 | tail -1 >&2
}

# Takes a folder, sanitizers, and more flags for the compiler.
configure_sanitized() {
  local folder=$1 sanitizers=$2 flags=(-gline-tables-only -Xclang -fno-pch-timestamp "${@:3}")
  export CCACHE_SLOPPINESS=pch_defines,time_macros
  [[ -f $folder/build.ninja ]] && return 0
  # Instrumenting kernels is slow, so those that this CPU cannot run are left as they are.
  mkdir -p "$folder"
  { grep -qw avx512f /proc/cpuinfo || echo 'mainfile:*/x86/avx512*'; } >"$folder/unchecked.txt"
  grep -qw avx_vnni /proc/cpuinfo || echo 'mainfile:*/x86/avx_vnni*' >>"$folder/unchecked.txt"
  flags+=("-fsanitize-ignorelist=$PWD/$folder/unchecked.txt" -fpch-instantiate-templates)
  local cache=$(command -v ccache)
  CC="$cache clang-16" CXX="$cache clang++-16" CC_LD=lld-16 CXX_LD=lld-16 meson setup "$folder" \
    -Db_sanitize="$sanitizers" -Db_lundef=false -Doptimization=1 -Dcpp_args="${flags[*]}" \
    -Dtests=enabled -Donnx=enabled -Dbenchmarks=disabled
  ln -sfn "../$venv" "$folder/venv"
}

# One build serves the tests under ASan and UBSan, and the fuzzers.
configure_asan() {
  configure_sanitized build-asan address,undefined -D_GLIBCXX_ASSERTIONS \
    -fsanitize=fuzzer-no-link "-fsanitize-coverage-ignorelist=$PWD/test/fuzz/unguided.txt" \
    -fno-sanitize-coverage=stack-depth -fno-sanitize=vptr,function,object-size \
    -fno-sanitize-recover=all
}

configure_for_arm() { configure_in "$1" --cross-file cross/aarch64-linux-gnu.ini "${@:2}"; }
