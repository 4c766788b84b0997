"""Start-up costs that kgprep's own processes can avoid."""

import gc
import sys

# Each worker gets one core, so its libraries must not start a thread for every core.
SINGLE_THREADED = {
    "POLARS_MAX_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "RAYON_NUM_THREADS": "1",
    "TOKENIZERS_PARALLELISM": "false",
}


class _NoPandas:
    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> None:
        if name == "pandas":
            raise ImportError(name)


def tune_own_process() -> None:
    """For the CLI and workers only: a library must not change its caller's process."""
    # Parsed records hold no cycles, and the default threshold rescans them all the time.
    gc.set_threshold(200_000)
    import pyarrow as pa

    # pyarrow would import pandas, for a third of a second, to see if its first array comes from there.
    sys.meta_path.insert(0, _NoPandas)
    try:
        pa.array([0])
    finally:
        sys.meta_path.remove(_NoPandas)
