"""Finding the programs and packages that a command needs outside the system's folders, such as in a home."""

import os
import re
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from glob import escape, glob

from soundstage.sandbox.paths import changed_at, entries, is_crowded, is_system, leads_to, read_start, upwards

MAX_NEIGHBOURS = 500

# Of a folder that has `bin` in it. Its other files may be the user's own, or hold a registry's token.
_PARTS = {
    *("bin", "sbin", "lib", "lib32", "lib64", "libexec", "include", "share", "pyvenv.cfg"),
    *("conda-meta", "condabin", "envs", "ssl", "x86_64-conda-linux-gnu", "aarch64-conda-linux-gnu"),
    *("shims", "versions", "version", "installs", "plugins", "pyenv.d", "rbenv.d", "Cellar"),
}
# One of these shows that the whole folder is an installation: a JDK, Go, Maven or the AWS command.
_WHOLE = ("lib/modules", "lib/tools.jar", "pkg/tool", "bin/m2.conf", "dist/awscli")
_IN_HOME = (
    *(".local/bin", ".local/lib", ".local/pipx/venvs", ".local/pipx/shared", ".local/share/pipx"),
    *(".local/share/uv/python", ".local/share/uv/tools", ".local/share/mise/installs", ".local/share/pnpm/global"),
    *(".local/share/fnm", ".nvm/versions", ".nvm/alias", ".nvm/nvm.sh", ".volta/tools", ".bun/install/global"),
    *(".rustup", ".sdkman/candidates", ".m2/repository", ".cache/ms-playwright", ".node_modules", ".tool-versions"),
)
_PREFIX_VARIABLES = ("JAVA_HOME", "GOROOT", "VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONHOME", "PYTHONUSERBASE")
_LIBRARY_VARIABLES = (
    *("LD_LIBRARY_PATH", "NODE_PATH", "CLASSPATH", "GEM_HOME", "GEM_PATH", "PERL5LIB"),
    *("RUSTUP_HOME", "UV_PYTHON_INSTALL_DIR", "PLAYWRIGHT_BROWSERS_PATH"),
)
_FURTHER_UP = ("node_modules", "package.json", ".python-version", ".nvmrc", ".node-version", ".tool-versions")
_CODE = (".py", ".so", ".js", ".mjs", ".cjs", ".ts", ".mts", ".sh", ".rb", ".java", ".jar", ".class")
_INTERPRETER = re.compile(r"(python|pypy)[\d.]*t?|node|deno|bun|tsx|ts-node|(ba|da|z)?sh|ruby|perl|php|java|uv|npx")
_WRAPPERS = {"env", "timeout", "nice", "nohup", "stdbuf", "setsid"}
_ABSOLUTE_PATH = re.compile(r"""^(/.*)$|["'](/[^"']+)["']""", re.MULTILINE)


def programs(words: Sequence[str], variables: Mapping[str, str], folder: str) -> list[str]:
    """The program that a command starts, and any that it is seen to start in turn."""
    wraps = os.path.basename(words[0]) in _WRAPPERS
    named = [words[0], *(it for it in words[1:] if wraps and _INTERPRETER.fullmatch(os.path.basename(it)))]
    found = [os.path.join(folder, it) if "/" in it else shutil.which(it, path=variables.get("PATH")) for it in named]
    paths = [os.path.abspath(it) for it in found if it and os.path.isfile(it)]
    first_lines = (re.match(rb"#! *(/\S+)", read_start(it, 256)) for it in paths)
    return [*paths, *(os.fsdecode(it[1]) for it in first_lines if it)]


def script(words: Sequence[str], folder: str) -> str | None:
    """The file of code that a command runs. No other argument is given to it unasked."""
    names = list(map(os.path.basename, words))
    if (
        "/" in words[0]
        and read_start(os.path.join(folder, words[0]), 2) == b"#!"
        and not _INTERPRETER.fullmatch(names[0])
    ):
        return os.path.abspath(os.path.join(folder, words[0]))
    if _INTERPRETER.fullmatch(names[0]) or (names[0] in _WRAPPERS and any(map(_INTERPRETER.fullmatch, names))):
        for word in words[1:]:
            if word in ("-c", "-e", "-m", "-"):
                break
            if word.endswith(_CODE) and os.path.isfile(os.path.join(folder, word)):
                return os.path.abspath(os.path.join(folder, word))
    return None


def installed(variables: Mapping[str, str], used: Sequence[str]) -> list[str]:
    """What is on the PATH, the `used` programs and our own Python, each with the rest of its installation."""
    folders = [*_listed(variables, "PATH"), *(f"{variables[it]}/bin" for it in _PREFIX_VARIABLES if variables.get(it))]
    found = [path for it in dict.fromkeys(folders) if os.path.isabs(it) for path in _on_path(it, changed_at(it))]
    found += [path for it in (sys.executable, *used) for path in _program(it, changed_at(it))]
    found += [os.path.join(variables.get("HOME", "/"), it) for it in _IN_HOME]
    return list(dict.fromkeys(found))


def libraries(variables: Mapping[str, str], folders: Sequence[str]) -> Iterator[str]:
    """Those that variables name, and what Node and version managers look for above some folders."""
    for name in _LIBRARY_VARIABLES:
        yield from (it for it in _listed(variables, name) if not is_crowded(os.path.realpath(it)))
    for folder in {it for start in folders for it in upwards(start)}:
        yield from (os.path.join(folder, name) for name in _FURTHER_UP)
        yield from _program(python := os.path.join(folder, ".venv/bin/python"), changed_at(python))


def package_folders(paths: Sequence[str]) -> list[str]:
    """Python's, within some installations."""
    return [found for it in paths if os.path.basename(it) in ("lib", "versions", "envs") for found in _packages_in(it)]


def own_code(variables: Mapping[str, str], package_folders: Sequence[str], folder: str) -> Iterator[str]:
    """What the user can import from PYTHONPATH, from editable installs, and from a Node workspace's other packages."""
    editable = (path for it in package_folders for path in _editable(it, changed_at(it)))
    for path in (*_listed(variables, "PYTHONPATH"), *editable):
        is_project = any(os.path.exists(os.path.join(path, it)) for it in (".git", "pyproject.toml", ".env"))
        yield from code_in(path) if is_project or is_crowded(os.path.realpath(path)) else [path]
    for modules in (os.path.join(it, "node_modules") for it in upwards(folder)):
        yield from _linked_packages(modules, changed_at(modules))


def code_in(folder: str) -> list[str]:
    """The modules and packages of a folder that may hold other things too."""
    found = [it.path for it in entries(folder) if it.name.endswith(_CODE) or os.path.isfile(f"{it.path}/__init__.py")]
    return [it for it in sorted(found) if not os.path.basename(it).startswith(".")][:MAX_NEIGHBOURS]


def _listed(variables: Mapping[str, str], name: str) -> list[str]:
    return [os.path.normpath(it.removesuffix("*")) for it in variables.get(name, "").split(":") if os.path.isabs(it)]


@lru_cache(maxsize=256)
def _on_path(folder: str, changed: int) -> list[str]:
    if not changed or (is_crowded(os.path.realpath(folder)) and not is_system(os.path.realpath(folder))):
        return []
    links = [it.path for it in entries(folder) if it.is_symlink() and "/" in os.readlink(it.path)]
    outside = [it for it in links if (real := leads_to(it)) and not is_system(real)]
    return [folder, *_installation(os.path.realpath(folder)), *(path for it in outside for path in _program(it, 1))]


@lru_cache(maxsize=256)
def _program(path: str, changed: int) -> list[str]:
    if not (changed and os.path.isfile(path)):
        return []
    real = os.path.realpath(path)
    found = [path, *_installation(os.path.realpath(os.path.dirname(path))), *_installation(os.path.dirname(real))]
    found += [it for it in upwards(real) if os.path.basename(it) == "node_modules"]
    if real.startswith("/opt/") and real.count("/") > 2 and is_system(path):
        found.append(os.path.dirname(real))  # as Chrome is installed
    return found


def _installation(bin_folder: str) -> list[str]:
    prefix, name = os.path.split(bin_folder)
    if is_system(bin_folder) or name not in ("bin", "sbin", "shims", "condabin", ".bin"):
        return []
    if is_crowded(prefix) or os.path.basename(prefix) == ".local":
        return [bin_folder]
    if name == ".bin" or any(os.path.exists(os.path.join(prefix, it)) for it in _WHOLE):
        return [prefix]
    found = [it.path for it in entries(prefix) if it.name in _PARTS]
    if os.path.isdir(os.path.join(prefix, "conda-meta")):
        found.append(os.path.join(prefix, "etc"))
    made_from = re.search(rb"(?m)^home *= *(/.*?)\s*$", read_start(os.path.join(prefix, "pyvenv.cfg"), 10_000))
    if made_from and (base := os.path.realpath(os.fsdecode(made_from[1]))) != bin_folder:
        found += [os.fsdecode(made_from[1]), *_installation(base)]
    return found


def _packages_in(folder: str) -> list[str]:
    inner = "python*/*-packages" if os.path.basename(folder) == "lib" else "*/lib/python*/*-packages"
    return _glob(folder, inner, changed_at(folder))


@lru_cache(maxsize=256)
def _glob(folder: str, pattern: str, changed: int) -> list[str]:
    return glob(os.path.join(escape(folder), pattern))


@lru_cache(maxsize=256)
def _editable(packages: str, changed: int) -> list[str]:
    files = [it.path for it in entries(packages) if re.fullmatch(r".*\.(pth|egg-link)|_.*editable.*\.py", it.name)]
    named = ("".join(it) for file in files for it in _ABSOLUTE_PATH.findall(os.fsdecode(read_start(file, 100_000))))
    return [path for it in named for path in (it, f"{it}.py") if os.path.exists(path) and it.count("/") > 1]


@lru_cache(maxsize=256)
def _linked_packages(modules: str, changed: int) -> list[str]:
    found = entries(modules)
    found += [it for scope in found if scope.name.startswith("@") for it in entries(scope.path)]
    linked = (os.path.realpath(it.path) for it in found if it.is_symlink())
    return [
        it
        for it in linked
        if "/node_modules/" not in it and not is_crowded(it) and os.path.isfile(f"{it}/package.json")
    ]
