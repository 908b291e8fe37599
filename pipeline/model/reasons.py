"""Codes for what the learner decided. The run file holds their names, in lower case."""

from enum import IntEnum, auto


class Growth(IntEnum):
    """Why a node was split, or why growth stopped there."""

    BEST_SPLIT = 0
    NO_ROWS = auto()
    PURE = auto()
    EXHAUSTED = auto()
    MAX_DEPTH = auto()
    MIN_SPLIT = auto()
    MIN_GAIN = auto()
    INSEPARABLE = auto()
    TOO_FEW_FOR_C45 = auto()
    NO_GAIN_FOR_C45 = auto()
    MIN_LEAF = auto()
    BY_HAND = auto()
    STOPPED_PAYING = auto()
    BEYOND_MAX_LEAVES = auto()


class Barred(IntEnum):
    """Why a candidate split could not be chosen."""

    NONE = 0
    INSEPARABLE = auto()
    MIN_LEAF = auto()
    SMALL_BRANCHES = auto()
    THRESHOLD_COST = auto()
    BELOW_AVERAGE = auto()


class ClassTie(IntEnum):
    """Which of several equally good classes a node predicts."""

    NONE = 0
    FIRST = auto()
    PARENT = auto()
    POSITIVE = auto()
