# Sourced by scripts/demo and scripts/test, from the project's root.

# make_environment TARGET: create .venv if need be, and install TARGET unless pyproject.toml is unchanged since.
make_environment() {
  local python=${PYTHON:-python3}
  if [ ! -x .venv/bin/pip ]; then
    if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
      echo "Keykin needs Python 3.11 or later. Name one with PYTHON=python3.11 $0" >&2
      exit 1
    fi
    "$python" -c 'import ensurepip' 2>/dev/null || install_system_packages python3-venv
    "$python" -m venv .venv
  fi
  local stamp=".venv/installed-${1//[^a-z]/}"
  if ! cmp -s pyproject.toml "$stamp"; then
    echo "Installing Keykin into .venv..." >&2
    .venv/bin/pip install --quiet --editable "$1"
    cp pyproject.toml "$stamp"
  fi
}

# install_system_packages NAME...: with apt-get where that is allowed; else say what to run, and stop.
install_system_packages() {
  local as_root=()
  if [ "$(id -u)" != 0 ]; then
    as_root=(sudo -n)
  fi
  if command -v apt-get >/dev/null && "${as_root[@]}" true 2>/dev/null; then
    echo "Installing $*..." >&2
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$@" >/dev/null
  else
    echo "Some system packages are missing. Install them, then run $0 again:" >&2
    echo "  sudo apt-get update && sudo apt-get install -y $*" >&2
    exit 1
  fi
}
