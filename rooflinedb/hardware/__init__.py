"""Finds a device's profile by name, alias or file."""

import difflib
import tomllib
from dataclasses import replace
from functools import cache
from pathlib import Path

from rooflinedb.errors import InputError
from rooflinedb.files import data_folder, typed_path
from rooflinedb.hardware.formats import read_profile
from rooflinedb.hardware.sections import Section
from rooflinedb.records import Profile
from rooflinedb.text import listing, slug

_BRANDS = {"amd", "instinct", "nvidia", "geforce", "tesla", "apple"}


def load_profile(name_or_path: str | Path) -> Profile:
    """A built-in profile by any of its names, or the profile in a file."""
    name, path = str(name_or_path), typed_path(name_or_path)
    if is_file_name(name) or (not built_in_name(name) and path.is_file()):
        profile = read_profile(Section.read(path))
        return replace(
            profile, name=hardware_name(profile.name), origin=str(path.resolve())
        )
    if known := built_in_name(name):
        return _built_in(known)
    close = difflib.get_close_matches(_key(name), _names(), n=4)
    if meant := list(dict.fromkeys(_names()[key] for key in close)):
        advice = f"Did you mean {listing(meant)}?"
    else:
        advice = "Give a built-in name or the path of a profile file."
    raise InputError(
        f"Unknown hardware '{name}'. {advice} `rooflinedb profiles` lists all."
    )


def built_in_profiles() -> list[Profile]:
    """Every built-in profile, by name."""
    return [_built_in(name) for name in sorted(set(_names().values()))]


def built_in_name(name: str) -> str | None:
    """The built-in profile that a name, title or alias means, if any."""
    return _names().get(_key(name))


def hardware_name(name: str) -> str:
    """The name under which runs on this hardware are stored."""
    if is_file_name(name):
        return load_profile(name).name
    return built_in_name(name) or slug(name)


def is_file_name(name: str) -> bool:
    """Whether `--hardware` names a file by its suffix."""
    return Path(name).suffix.lower() in (".toml", ".json")


def _key(name: str) -> str:
    return "".join(word for word in slug(name).split("-") if word not in _BRANDS)


@cache
def _names() -> dict[str, str]:
    names = {}
    for path in data_folder("profiles").glob("*.toml"):
        # Only the lines above the first table name the device, and they parse quickly.
        head = tomllib.loads(path.read_text(encoding="utf-8").partition("\n[")[0])
        for name in (path.stem, head["title"], *head.get("aliases", ())):
            names[_key(name)] = path.stem
    return names


@cache
def _built_in(name: str) -> Profile:
    path = data_folder("profiles") / f"{name}.toml"
    section = Section.parse(path, path.read_text(encoding="utf-8"))
    return replace(read_profile(section), origin=name)
