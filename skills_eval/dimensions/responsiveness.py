"""Responsiveness has no tasks of its own: it is scored from the latency of the others'."""

from skills_eval.model.dimension import Dimension

DIMENSION = Dimension("responsiveness")
