"""Shorter spellings of ops and of GPU kernels, whose names run to kilobytes of C++."""

import re
from collections.abc import Iterator

_SYNTHETIC = re.compile(r"(.+?)->(.+) \(Synthetic Op\)")
_CPP = re.compile(r"void |[\w:]+[<(].*[>)]$|\(anonymous namespace\)::")
_ANONYMOUS = re.compile(r"(\(anonymous namespace\)|<unnamed>)::")
_RETURN_TYPE = re.compile(r"(void|std::enable_if<.{0,200}?>::type) ")
_NAMESPACE_OR_CAST = re.compile(r"\b\w+::|\((unsigned )?\w+\)(?=-?\d)")
_WORD = re.compile(r"\b[A-Za-z_]\w{2,}")
_LENGTH = re.compile(r"[1-9]\d{0,2}")
_ELEMENT_TYPE = re.compile(r"float|double|Half|BFloat16|__half|__\w+_bfloat16")
# Words that stand in most instances of a template, and so tell none from another.
_COMMON = re.compile(
    r"void|int|long|short|char|bool|unsigned|const|true|false|array|Array|tuple"
    r"|lambda|operator|instance|TensorIterator(Base)?|gpu_kernel_impl\w*|ReduceOp"
    r"|\w*OffsetCalculator|(Load|Store)With(out)?Cast|TensorListMetadata"
    r"|func_wrapper_t|(AUnary|BUnary|Binary)Functor|Scalar|Tensor|gpu_index_kernel"
)
# Templates that run any computation, which only their arguments name.
_GENERIC = re.compile(r"\w*?(elementwise|reduce|multi_tensor)_(apply_)?kernel\w*")
_WRAPPERS = ("Kernel", "Kernel2")  # CUTLASS's, around the name of a kernel


def shorter_spellings(name: str) -> Iterator[str]:
    """Ever shorter ones, each without the least telling part of the one before."""
    if synthetic := _SYNTHETIC.fullmatch(name):
        yield f"{synthetic[1]}->{synthetic[2]}"
        yield (name := synthetic[2])
    if name.startswith("aten::"):
        yield (name := name.replace("_scaled_dot_product_", "…"))
        yield (name := name.removeprefix("aten::"))
        yield name.replace("backward", "bwd").replace("forward", "fwd")
    elif name.startswith("_Z"):
        yield "::".join(_mangled_scopes(name)) or name
    elif _CPP.match(name):
        name = _without_parameters(_ANONYMOUS.sub("", name))
        returned = _RETURN_TYPE.match(name)
        yield (name := name[returned.end() :] if returned else name)
        yield (name := _NAMESPACE_OR_CAST.sub("", name))
        yield from _with_telling_arguments(name)


def _without_parameters(signature: str) -> str:
    if not signature.endswith(")"):
        return signature
    depth = 0
    for index in reversed(range(len(signature))):
        depth += {")": 1, "(": -1}.get(signature[index], 0)
        if depth == 0:
            return signature[:index] or signature
    return signature


def _with_telling_arguments(name: str) -> Iterator[str]:
    template, _, arguments = name.partition("<")
    words = [
        word
        for word in dict.fromkeys(_WORD.findall(arguments))
        if not _COMMON.fullmatch(word)
    ]
    words.sort(key=_is_type)  # what it computes says more than on which type
    if template in _WRAPPERS and arguments:
        yield arguments.removesuffix(">")
    generic = _GENERIC.fullmatch(template)
    # Where the arguments are mostly numbers, those are what tells instances apart.
    if words and (generic or len(arguments) > 60):
        template = generic[1] if generic else template
        for count in range(min(len(words), 8), 0, -1):
            yield f"{template}<{', '.join(words[:count])}>"


def _is_type(word: str) -> bool:
    return _ELEMENT_TYPE.fullmatch(word) is not None


def _mangled_scopes(symbol: str) -> Iterator[str]:
    """The namespaces and the function, each of which stands after its length."""
    rest = symbol.removeprefix("_Z").lstrip("NL")
    while length := _LENGTH.match(rest):
        end = length.end() + int(length[0])
        yield rest[length.end() : end]
        rest = rest[end:]
