"""`neuromast install-emulators`."""

from neuromast_sim.emulators import install


def run() -> int:
    return install()
