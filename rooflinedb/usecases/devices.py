"""Which built-in profile a GPU has, by the name that its driver gives it."""

import re
from collections.abc import Iterator

from rooflinedb.errors import InputError
from rooflinedb.hardware import built_in_name, load_profile
from rooflinedb.records import Profile, Report

# Only names that leave no doubt. A bare "H100" or "A100", a laptop's variant, a MIG
# slice and a partition with fewer compute units all have other ceilings.
_PROFILES = {
    r"V100-SXM2-(16|32)GB": "v100-sxm2",
    r"A100-SXM4-40GB": "a100-sxm-40gb",
    r"A100-SXM4-80GB": "a100-sxm-80gb",
    r"H100 80GB HBM3": "h100-sxm",
    r"H100 PCIe": "h100-pcie",
    r"H200": "h200-sxm",
    r"B200": "b200",
    r"L40S": "l40s",
    r"RTX 3090": "rtx-3090",
    r"RTX 4090": "rtx-4090",
    r"MI210( with 104 CUs)?": "mi210",
    # Each of its two dies is a device. An MI250 has 104 CUs on each.
    r"MI250X( with 110 CUs)?|MI250X ?/ ?MI250 with 110 CUs": "mi250x-gcd",
    r"MI300A( with 228 CUs)?": "mi300a",
    r"MI300X( with 304 CUs)?": "mi300x",
    r"MI325X( with 304 CUs)?": "mi325x",
    r"MI350X( with 256 CUs)?": "mi350x",
    r"MI355X( with 256 CUs)?": "mi355x",
}
_NO_PART_OF_A_MODEL = re.compile(r"\b(NVIDIA|GeForce|Tesla|AMD|Instinct|VF|OAM)\b")
_MODEL = re.compile(r"\b(RTX ?|MI|[A-Z]{1,2})\d{1,4}[A-Z]?\b")
_PART = re.compile(r"\bMIG\b| with \d+ CUs")
_FORM = re.compile(r"PCIe|NVL|Laptop", re.IGNORECASE)


def profile_name_of(device: str) -> str | None:
    """The built-in profile of this device, where its name makes that certain."""
    model = " ".join(_NO_PART_OF_A_MODEL.sub("", device).split())
    found = (name for form, name in _PROFILES.items() if re.fullmatch(form, model))
    return next(found, None)


def profile_of_device(report: Report) -> Profile:
    """The ceilings of the device that a profiler's file names."""
    if name := profile_name_of(report.device or ""):
        return load_profile(name)
    raise InputError(
        f"{report.source} ran on '{report.device}', which is not certain to be any "
        "built-in device. Name one, or a profile file, with --hardware; `rooflinedb "
        "profiles` lists the built-in ones."
    )


def contradictions(device: str, profile: Profile) -> Iterator[str]:
    """Warns of a built-in profile that is not of the device which the input names."""
    if built_in_name(profile.name) and not _may_be(device, profile.name):
        yield (
            f"It ran on {device}, but is held against {profile.name}. Is that the "
            "right --hardware?"
        )


def _may_be(device: str, profile: str) -> bool:
    if certain := profile_name_of(device):
        return certain == profile
    models = [found[0] for found in _MODEL.finditer(device)]
    if not models:
        return True  # such as "AMD Radeon Graphics"
    words = profile.replace("rtx-", "rtx").split("-")
    is_model = any(model.replace(" ", "").lower() == words[0] for model in models)
    is_form = all(form.lower() in words for form in _FORM.findall(device))
    return is_model and is_form and not _PART.search(device)
