"""What libraries read from the environment as they load. The user's own values come first."""

TUNING = {
    # By default glibc hands large blocks back to the kernel, and faulting them in again for each
    # FFT or convolution costs as much as the arithmetic.
    "MALLOC_MMAP_THRESHOLD_": str(2**28),
    "MALLOC_TRIM_THRESHOLD_": str(2**29),
    # Idle threads of OpenMP spin for milliseconds, and those of OpenBLAS for a tenth of a second.
    # They then hold the core that another pool needs, or the very thread that they wait for.
    "GOMP_SPINCOUNT": "3000",
    "OPENBLAS_THREAD_TIMEOUT": "16",  # 2**16 cycles
}
