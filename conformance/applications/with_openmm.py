"""A box of water in OpenMM, with long-range electrostatics, against its reference platform."""

import numpy as np
import openmm
from openmm import app, unit

from conformance.applications.measuring import warm_seconds_of

FIELD = app.ForceField("tip3p.xml")
WATER = app.Modeller(app.Topology(), [])
WATER.addSolvent(FIELD, boxSize=openmm.Vec3(2.2, 2.2, 2.2))
SYSTEM = FIELD.createSystem(WATER.topology, nonbondedMethod=app.PME, nonbondedCutoff=0.9)


def start(platform: str, **properties: str) -> openmm.Context:
    chosen = openmm.Platform.getPlatformByName(platform)
    context = openmm.Context(SYSTEM, openmm.VerletIntegrator(0.001), chosen, properties)
    context.setPositions(WATER.positions)
    return context


def on_opencl(precision: str) -> openmm.Context:
    return start("OpenCL", Precision=precision, OpenCLPlatformIndex="0", DeviceIndex="0")


def forces_after(context: openmm.Context, steps: int) -> np.ndarray:
    context.getIntegrator().step(steps)
    forces = context.getState(getForces=True).getForces(asNumpy=True)
    return forces.value_in_unit(unit.kilojoule_per_mole / unit.nanometer)


def check() -> None:
    expected = forces_after(start("Reference"), 5)
    for precision in ("single", "double"):
        error = np.linalg.norm(forces_after(on_opencl(precision), 5) - expected)
        assert error < 2e-3 * np.linalg.norm(expected), f"{precision}: off by {error}"


def measure() -> dict[str, float]:
    context = on_opencl("single")
    return {"openmm": warm_seconds_of(lambda: forces_after(context, 10))}
