"""LLVM text to machine code in this process, through a cache of object files."""

import hashlib
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

from llvmlite import binding as llvm

from rulekit.errors import LoadError
from rulekit.files import cache_folder, write_atomically

_CACHED_OBJECTS = 2000
_VAST_LINES = 22_000  # about 40 cards with effects and asks of their own


@cache
def _host() -> tuple[str, str]:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    try:
        features = llvm.get_host_cpu_features().flatten()
    except RuntimeError:  # LLVM cannot list them on every system
        features = ""
    return llvm.get_host_cpu_name(), features


def has_quick_deposit() -> bool:
    """Whether PDEP is there, and is not the microcoded one of AMD's earlier processors."""
    cpu, features = _host()
    return "+bmi2" in features.split(",") and cpu not in ("znver1", "znver2", "bdver4")


def _target(fast: bool) -> llvm.TargetMachine:
    cpu, features = _host()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target.create_target_machine(cpu=cpu, features=features, opt=2 if fast else 0, jit=True)


class MachineCode:
    """A compiled module. Its addresses are valid for as long as it lives."""

    def __init__(self, text: str | Callable[[], str], *, fast: bool, name: str = "") -> None:
        """Text that is slow to write can be given as a function, with a `name` that changes whenever it does."""
        identity = f"{llvm.llvm_version_info} {llvm.get_process_triple()} {_host()} {fast}\n{name or text}"
        key = hashlib.sha256(identity.encode()).hexdigest()
        if (code := _cached(key)) is None:
            code = _compiled(text if isinstance(text, str) else text(), fast)
            _keep(key, code)
        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _target(fast))
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        self._engine.finalize_object()

    def address(self, name: str) -> int:
        return int(self._engine.get_function_address(name))


@cache
def give_notice(sentence: str) -> None:
    """Say what a wait is for, once in a process."""
    if sys.stderr:
        print(sentence, file=sys.stderr)


def _compiled(text: str, fast: bool) -> bytes:
    target = _target(fast)
    # LLVM's time grows faster than the code does, and inlining makes the course of play larger still.
    is_vast = text.count("\n") > _VAST_LINES
    if is_vast:
        text = text.replace(" inlinehint {", " noinline {")
    # A context of its own takes the module's constants and types with it when it goes.
    with llvm.create_context() as context, llvm.parse_assembly(text, context) as module:
        module.triple = target.triple
        module.data_layout = str(target.target_data)
        module.verify()
        if fast:
            tuning = llvm.create_pipeline_tuning_options(speed_level=1 if is_vast else 2)
            tuning.loop_unrolling = tuning.loop_vectorization = tuning.slp_vectorization = not is_vast
            builder = llvm.create_pass_builder(target, tuning)
            builder.getModulePassManager().run(module, builder)
        return bytes(target.emit_object(module))


def _seal(key: str, code: bytes) -> bytes:
    """Covers the key as well, so a file that is damaged, cut short or under the wrong name is simply a miss."""
    return hashlib.sha256(key.encode() + code).digest()


def _cached(key: str) -> bytes | None:
    with suppress(OSError):
        stored = (cache_folder() / "objects" / key).read_bytes()
        if stored[:32] == _seal(key, stored[32:]):
            return stored[32:]
    return None


def _keep(key: str, code: bytes) -> None:
    """The cache only saves time, so a folder that cannot be written is no error."""
    folder = cache_folder() / "objects"
    with suppress(LoadError, OSError):
        write_atomically(folder / key, _seal(key, code) + code)
        if key.startswith("00"):  # one write in 256
            _trim(folder)


def _trim(folder: Path) -> None:
    for old in sorted(folder.iterdir(), key=lambda path: path.stat().st_mtime)[:-_CACHED_OBJECTS]:
        old.unlink()
