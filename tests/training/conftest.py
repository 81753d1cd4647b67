import pytest
import torch


@pytest.fixture(autouse=True)
def one_thread(monkeypatch):
    """Weights repeat to the byte only at one thread count, in this process and those it starts."""
    torch.set_num_threads(1)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
