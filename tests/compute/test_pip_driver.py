from types import SimpleNamespace

import pytest

from particles.compute.pip_driver import require_linker
from particles.errors import MachineError
from tests.systems import not_on_windows

FROM_PIP = SimpleNamespace(platform=SimpleNamespace(version="OpenCL 3.0 PoCL 3.0-rc2  Linux, Release, RELOC"))
OTHER = SimpleNamespace(platform=SimpleNamespace(version="OpenCL 3.0 PoCL 3.1+debian  Linux"))
SYSTEMS = {
    "Debian": ("usr/lib/gcc/x86_64-linux-gnu/12/libgcc.a", "usr/lib/x86_64-linux-gnu/libc.so"),
    "Fedora": ("usr/lib/gcc/x86_64-redhat-linux/14/libgcc.a", "usr/lib64/libc.so"),
    "Arch": ("usr/lib/gcc/x86_64-pc-linux-gnu/14.2.1/libgcc.a", "usr/lib/libc.so"),
}


@not_on_windows
@pytest.mark.parametrize("system", SYSTEMS)
def test_each_missing_tool_is_named_until_all_are_there(system, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    files = [tmp_path / name for name in ("bin/ld", *SYSTEMS[system])]
    for index, file in enumerate(files):
        with pytest.raises(MachineError, match=f"can't find {', '.join(rest.name for rest in files[index:])}\\. "):
            require_linker(FROM_PIP, tmp_path)
        require_linker(OTHER, tmp_path)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch(0o755)
    require_linker(FROM_PIP, tmp_path)
