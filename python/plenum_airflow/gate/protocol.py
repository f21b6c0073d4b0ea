"""What a gate's pod is given, and gives back: see src/programs/dag-server/protocol.ts."""

from typing import TypedDict

DagsByFile = dict[str, list[str]]


class Baseline(TypedDict):
    version: str
    dags: DagsByFile
    broken: list[str]


class Order(TypedDict, total=False):
    id: str
    bundle: str
    version: str
    environment: str
    newPackages: bool
    live: Baseline
    timeoutSeconds: float
    tests: str
    testsUseConnections: bool
    maxRemovedDags: int


class Problem(TypedDict, total=False):
    file: str
    message: str


class Findings(TypedDict, total=False):
    problems: list[Problem]
    dags: DagsByFile
    removedDags: list[str]
