"""A progress bar on a terminal, and nothing elsewhere."""

import sys
import time


class Progress:
    def __init__(self, label: str) -> None:
        self.rows, self.started, self.bar = 0, time.perf_counter(), None
        if sys.stderr is not None and sys.stderr.isatty():
            from tqdm import tqdm

            layout = "{desc} {percentage:3.0f}%|{bar}| {elapsed}, {remaining} left{postfix}"
            self.bar = tqdm(desc=label, total=1.0, bar_format=layout, leave=False, smoothing=0.1)

    def advance(self, rows: int, share_done: float) -> None:
        self.rows += rows
        if self.bar is not None:
            rate = self.rows / (time.perf_counter() - self.started)
            self.bar.set_postfix_str(f"{self.rows:,} rows, {rate:,.0f} rows/s", refresh=False)
            self.bar.update(min(share_done, 1.0) - self.bar.n)

    def close(self) -> None:
        if self.bar is not None:
            self.bar.close()
