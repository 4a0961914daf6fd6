"""Executes a notebook on a study's results."""

import os
import tempfile
from pathlib import Path

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbconvert import HTMLExporter

from regretlab.core.errors import InputError


def executed(source: bytes, name: str, study: bytes) -> dict[str, str]:
    try:
        notebook = nbformat.reads(source.decode("utf-8-sig"), as_version=4)
    except ValueError:
        raise InputError(f"{name} is not a Jupyter notebook", "notebooks") from None
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "study.json").write_bytes(study)
        # With no kernel folders to search, the kernel is this environment's own Python.
        manager = AsyncKernelManager(
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
            transport="ipc",
            ip=str(Path(folder, "kernel")),
        )
        client = NotebookClient(notebook, manager, record_timing=False)
        try:
            client.execute(env=os.environ | {"REGRETLAB_RESULTS": folder}, cleanup_kc=True)
        except CellExecutionError as error:
            raise InputError(f"{name} failed: {error.ename}: {error.evalue}", "notebooks") from None
    notebook.metadata.pop("widgets", None)  # without a kernel they would only look alive
    html, _ = HTMLExporter().from_notebook_node(notebook, {"metadata": {"name": Path(name).stem}})
    return {".ipynb": nbformat.writes(notebook), ".html": html}
