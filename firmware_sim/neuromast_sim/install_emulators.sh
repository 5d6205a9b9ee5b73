#!/usr/bin/env bash
# Usage: install_emulators.sh FOLDER PYTHON. For Debian on x86-64; only QEMU needs root.
set -uo pipefail
folder=$1 python=$2 failed=0
# Unfinished parts are deleted below, so the folder must be ours alone.
if [ ! -e "$folder/.neuromast" ] && [ -n "$(ls -A "$folder" 2>/dev/null)" ]; then
    echo "$folder: it holds other files. Set NEUROMAST_EMULATORS to a new folder." && exit 2
fi
mkdir -p "$folder" && cd "$folder" && touch .neuromast || exit 1

as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }

qemu() {
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends \
        qemu-system-arm qemu-user >/dev/null
}

# Unpack Debian's packages for another architecture, leaving the system's own lists alone.
unpack() {
    local root=$PWD/$1 architecture=$2 state=$PWD/$1/.apt
    shift 2
    mkdir -p "$state"/{lists,archives}/partial
    touch "$state/status"
    local apt=(apt-get -qq "-oAPT::Architecture=$architecture" "-oAPT::Architectures=$architecture"
        "-oDir::State=$state" "-oDir::State::status=$state/status" "-oDir::Cache=$state"
        "-oAPT::Sandbox::User=$(id -un)" -oDebug::NoLocking=1)
    "${apt[@]}" update
    "${apt[@]}" install --download-only --no-install-recommends "$@"
    for package in "$state"/archives/*.deb; do dpkg -x "$package" "$root"; done
    [ -e "$root/lib" ] || ln -s usr/lib "$root/lib"
    rm -r "$state"
}

arm64() {
    unpack arm64 arm64 python3 libstdc++6
    local version
    version=$(readlink arm64/usr/bin/python3)
    "$python" -m pip install --quiet --target arm64/wheels --only-binary :all: \
        --python-version "${version#python}" --platform manylinux_2_28_aarch64 \
        --platform manylinux2014_aarch64 numpy
}

armhf() { unpack armhf armhf libc6; }

conda_create() {
    local conda
    conda=$(command -v micromamba || command -v mamba || command -v conda) ||
        { echo "$1 comes from conda-forge: install micromamba first." && return 1; }
    "$conda" create --yes --quiet --prefix "$PWD/$1" --override-channels -c conda-forge "${@:2}"
}

micropython() { conda_create micropython 'micropython>=1.29'; }

tflite-micro() {
    "$python" -m venv tflite-micro
    tflite-micro/bin/pip install --quiet tflite-micro
}

# It ended at Python 3.11 and NumPy 1.
tflite-runtime() {
    if [[ $("$python" --version) == *" 3.11."* ]]; then
        "$python" -m venv tflite-runtime
    else
        conda_create tflite-runtime python=3.11 pip
    fi
    tflite-runtime/bin/python -m pip install --quiet 'numpy<2' tflite-runtime==2.14.0
}

for part in qemu arm64 armhf micropython tflite-micro tflite-runtime; do
    [ -e "$part/.complete" ] && continue
    [ $part = qemu ] && command -v qemu-system-arm >/dev/null && command -v qemu-aarch64 >/dev/null && continue
    echo "Installing $part"
    rm -rf "./$part"
    (set -e; $part)
    # Testing the status apart keeps `set -e` alive in the subshell.
    if [ $? != 0 ]; then
        echo "Could not install $part." && failed=1
    elif [ $part != qemu ]; then
        touch "$part/.complete"
    fi
done
exit $failed
