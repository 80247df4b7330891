"""Live commentary on surgical video. For teaching and research, not for clinical decisions."""

import os

import lazy_loader

# Both libraries report usage by default, and read these when they are first imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

# Each name in `__init__.pyi` is imported on first use, so that `scrubin --help` and `watch` never wait for PyTorch.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
