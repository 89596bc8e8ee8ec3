# Sourced by scripts/run and scripts/test. Each function does nothing when there is nothing to do.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=$root/.venv

# What OpenGL and a window need at run time. PoCL links each kernel with ld, libgcc.a and libc.so, or aborts.
APP_PACKAGES=(libgl1 libegl1 libglx-mesa0 libegl-mesa0 libgl1-mesa-dri libx11-6 libxcursor1 libxi6 libxinerama1 libxrandr2
  binutils gcc libc6-dev)

say() { printf 'particles: %s\n' "$*" >&2; }

# On Debian and Ubuntu only. Elsewhere, `particles doctor` names what is missing.
install_packages() {
  command -v apt-get >/dev/null || return 0
  local package missing=() as_root=(env DEBIAN_FRONTEND=noninteractive)
  for package; do
    dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      say "these system packages are missing, and there is no sudo to install them: ${missing[*]}"
      return 0
    fi
    as_root=(sudo "${as_root[@]}")
  fi
  say "installing these system packages with apt-get: ${missing[*]}"
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

find_python() {
  local name
  for name in ${PYTHON:-} python3 python3.{14,13,12,11}; do
    if "$name" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
      echo "$name"
      return
    fi
  done
  return 1
}

# install_project [EXTRA]: makes .venv, and installs into it again whenever pyproject.toml has changed.
install_project() {
  local python stamp=$venv/installed${1:+-$1}
  cmp -s "$root/pyproject.toml" "$stamp" && return 0
  if [[ ! -x $venv/bin/pip ]]; then
    find_python >/dev/null || install_packages python3
    if ! python=$(find_python); then
      say "Python 3.11 or newer is needed. Install it, and name it in the variable PYTHON if it isn't on the PATH."
      exit 1
    fi
    "$python" -c 'import ensurepip' 2>/dev/null ||
      install_packages "$("$python" -c 'import sys; print("python%d.%d-venv" % sys.version_info[:2])')"
    say "making a virtual environment in $venv"
    "$python" -m venv "$venv"
  fi
  # The CPU driver comes as a wheel for x86-64 only.
  [[ $(uname -m) == x86_64 ]] || install_packages pocl-opencl-icd
  say "installing the project and its Python packages into $venv"
  "$venv/bin/python" -m pip install --quiet --disable-pip-version-check --editable "$root${1:+[$1]}" >&2
  cp "$root/pyproject.toml" "$stamp"
}

# Installs Intel's OpenCL driver for x86-64 CPUs (AMD's too) where nothing else finds it, and makes it this shell's device.
use_second_driver() {
  local version=2026.2.1
  local folder=${XDG_CACHE_HOME:-$HOME/.cache}/particles/intel-opencl-$version
  if [[ $(uname -sm) != "Linux x86_64" ]]; then
    say "Intel's driver needs Linux on x86-64. Install another driver, and name its device in PARTICLES_DEVICE."
    exit 1
  fi
  if [[ ! -f $folder/vendors/intel.icd ]]; then
    say "installing Intel's OpenCL driver, about 800 MB, into $folder"
    # The driver needs the compiler's libraries, but doesn't declare them.
    "$venv/bin/python" -m pip install --quiet --disable-pip-version-check --ignore-installed --prefix "$folder" \
      "intel-opencl-rt==$version" "intel-cmplr-lib-rt==$version" >&2
    mkdir -p "$folder/vendors"
    echo "$folder/lib/libintelocl.so" >"$folder/vendors/intel.icd"
  fi
  export OCL_ICD_VENDORS=$folder/vendors PARTICLES_DEVICE="Intel(R) OpenCL"
}
