"""A notebook's variables, and which of them each cell reads."""

import os
import pickle
import zlib
from contextlib import contextmanager
from io import BytesIO
from types import FunctionType, ModuleType
from unittest import mock

import numpy as np


class Fingerprint(pickle.Pickler):
    """Pickles what pickle would look up by name: a notebook's function is its code and what it holds."""

    def persistent_id(self, thing):
        return id(thing) if isinstance(thing, type | ModuleType) else None

    def reducer_override(self, thing):
        if not isinstance(thing, FunctionType):
            return NotImplemented
        held = [cell.cell_contents for cell in thing.__closure__ or ()]
        return list, (), (id(thing.__code__), thing.__defaults__, thing.__kwdefaults__, held)


def checksum(value):
    file = BytesIO()
    try:
        Fingerprint(file).dump(value)
    except (TypeError, ValueError, pickle.PicklingError):
        return object()  # equal to no other
    return zlib.crc32(file.getbuffer())


def outside():
    return checksum(np.random.get_state()), os.listdir()  # noqa: NPY002


class Variables(dict):
    """As the globals of `exec`, it sees every use of a variable, in a cell or a function that it calls."""

    inputs = None

    def __getitem__(self, name):
        if self.inputs is not None and name not in self.met:
            self.met.add(name)
            self.inputs[name] = checksum(self.get(name))
        return super().__getitem__(name)

    def __setitem__(self, name, value):
        if self.inputs is not None:
            self.met.add(name)
        super().__setitem__(name, value)

    @contextmanager
    def watching(self):
        """Around a cell. Gives a checksum of each variable that it reads before setting it."""
        self.inputs, self.met, before, default_rng = {}, set(), outside(), np.random.default_rng
        seeds = []

        def noted(seed=None):
            seeds.append(seed is not None)
            return default_rng(seed)

        with mock.patch("numpy.random.default_rng", noted):
            yield self.inputs
        if not all(seeds) or outside() != before:
            self.inputs["chance, or a file"] = object()
        self.inputs = None

    def still_has(self, inputs):
        return all(checksum(self.get(name)) == then for name, then in inputs.items())
