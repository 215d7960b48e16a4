#!/bin/sh
# Installs whichever Debian or Ubuntu packages the named groups lack: python, window, development.
set -eu

python=""
"${PYTHON:-python3}" -c "import ensurepip" 2>/dev/null || python="python3-venv"
window="fonts-dejavu-core libdbus-1-3 libegl1 libfontconfig1 libgl1 libgl1-mesa-dri libglib2.0-0 libglx-mesa0
    libxcb-cursor0 libxcb-icccm4 libxcb-image0 libxcb-keysyms1 libxcb-render-util0 libxcb-shape0 libxcb-xinerama0
    libxkbcommon-x11-0"
development="libllvm19 xauth xvfb"

if ! command -v apt-get >/dev/null; then
    if [ "$(uname)" = Linux ] && [ "$1" != python ]; then
        echo "This system has no apt. If the window fails to open, install what $0 lists."
    fi
    exit 0
fi

missing=""
for group in "$@"; do
    eval "packages=\$$group"
    for package in $packages; do
        # Newer releases name some packages with the suffix t64.
        dpkg-query --show --showformat='${db:Status-Abbrev}\n' "$package" "${package}t64" 2>/dev/null |
            grep -q '^ii' || missing="$missing $package"
    done
done
[ -n "$missing" ] || exit 0

echo "Installing system packages:$missing"
[ "$(id -u)" = 0 ] && as_root="" || as_root=sudo
$as_root apt-get update -qq
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
