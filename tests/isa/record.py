#!/usr/bin/env python3
"""Records what a GPU answers for every arithmetic form, as the checksums that h100_test.c compares.

To record again, on a machine with an H100, ptxas and a C compiler:

    python3 tests/isa/record.py > tests/isa/h100.txt

A checksum does not say which case differs. For that, `--raw FOLDER` also keeps every `struct probe_result`:
part N there holds those of forms N, N + 8, N + 16 and so on.
"""

import argparse
import ctypes
import lzma
import multiprocessing
import subprocess
import tempfile
from pathlib import Path

from forms import Form, all_forms

HERE = Path(__file__).resolve().parent
PARTS = 8

# As in probe.h.
CASES = 8192
BLOCK = 128
TEXT_BYTES = 4096
INPUT_BYTES = 40 * CASES
RESULT_BYTES = 16 * CASES


class Gpu:
    """Runs probes through the CUDA driver."""

    def __init__(self) -> None:
        self.driver = ctypes.CDLL("libcuda.so.1")
        context = ctypes.c_void_p()
        self.call("cuInit", 0)
        self.call("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
        self.call("cuCtxSetCurrent", context)
        self.inputs = self.allocate(INPUT_BYTES)
        self.results = self.allocate(RESULT_BYTES)

    def call(self, function: str, *arguments: object) -> None:
        """Calls the driver, and raises on an error."""
        if status := getattr(self.driver, function)(*arguments):
            raise RuntimeError(f"{function} failed with error {status}")

    def allocate(self, size: int) -> ctypes.c_uint64:
        """Device memory that lasts as long as the process."""
        address = ctypes.c_uint64()
        self.call("cuMemAlloc_v2", ctypes.byref(address), ctypes.c_size_t(size))
        return address

    def run(self, text: bytes, inputs: bytes) -> bytes:
        """The results of one probe."""
        module, kernel = ctypes.c_void_p(), ctypes.c_void_p()
        results = ctypes.create_string_buffer(RESULT_BYTES)
        parameters = (ctypes.c_void_p * 2)(ctypes.addressof(self.inputs), ctypes.addressof(self.results))
        self.call("cuModuleLoadData", ctypes.byref(module), text)
        self.call("cuModuleGetFunction", ctypes.byref(kernel), module, b"probe")
        self.call("cuMemcpyHtoD_v2", self.inputs, inputs, ctypes.c_size_t(INPUT_BYTES))
        self.call("cuMemcpyHtoD_v2", self.results, results, ctypes.c_size_t(RESULT_BYTES))
        self.call("cuLaunchKernel", kernel, CASES // BLOCK, 1, 1, BLOCK, 1, 1, 0, None, parameters, None)
        self.call("cuMemcpyDtoH_v2", results, self.results, ctypes.c_size_t(RESULT_BYTES))
        self.call("cuModuleUnload", module)
        return results.raw


def build_probe(probe: ctypes.CDLL, form: Form) -> tuple[bytes, bytes]:
    """The PTX and the inputs, from the same code that the tests use."""
    text = ctypes.create_string_buffer(TEXT_BYTES)
    inputs = ctypes.create_string_buffer(INPUT_BYTES)
    probe.probe_text(form.statement.encode(), text)
    probe.probe_inputs.restype = ctypes.c_bool
    if not probe.probe_inputs(form.kinds.encode(), inputs):
        raise ValueError(f"unknown kind of operand in {form}")
    return text.value, inputs.raw


def record_part(library: str, forms: list[Form], raw: Path | None) -> dict[Form, int]:
    """The checksums of some forms. Compiling takes most of the time, so parts run side by side."""
    probe, gpu = ctypes.CDLL(library), Gpu()
    results = {form: gpu.run(*build_probe(probe, form)) for form in forms}
    if raw:
        raw.write_bytes(lzma.compress(b"".join(results.values()), preset=1))
    return {form: probe.probe_checksum(result) & 0xFFFFFFFF for form, result in results.items()}


def record(forms: list[Form], raw: Path | None) -> dict[Form, int]:
    """The checksums of all the forms."""
    with tempfile.TemporaryDirectory() as folder, multiprocessing.Pool(PARTS) as pool:
        library = f"{folder}/probe.so"
        command = ["cc", "-O2", "-shared", "-fPIC", f"-I{HERE.parents[1]}", "-o", library]
        subprocess.run([*command, HERE / "probe.c"], check=True)
        jobs = [(library, forms[n::PARTS], raw / f"part{n}.xz" if raw else None) for n in range(PARTS)]
        return {form: checksum for part in pool.starmap(record_part, jobs) for form, checksum in part.items()}


def main() -> None:
    """Prints the recording."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--raw", type=Path, metavar="FOLDER", help="keep the full results here")
    raw = parser.parse_args().raw
    forms = all_forms()
    checksums = record(forms, raw)
    query = ["nvidia-smi", "--id=0", "--query-gpu=name,driver_version", "--format=csv,noheader"]
    print(f"# Written by record.py. GPU and driver: {subprocess.check_output(query, text=True).strip()}")
    print("# checksum, kinds of operands, statement")
    for form in forms:
        print(f"{checksums[form]:08x} {form.kinds} {form.statement}")


if __name__ == "__main__":
    main()
