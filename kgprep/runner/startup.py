"""Start-up costs that kgprep's own processes can avoid."""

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


def skip_pandas_probe() -> None:
    """pyarrow imports pandas, for a third of a second, to see if its first array is a pandas object."""
    if "pandas" in sys.modules:
        return
    import pyarrow as pa

    sys.modules["pandas"] = None  # type: ignore[assignment]
    try:
        pa.array([0])
    finally:
        del sys.modules["pandas"]
