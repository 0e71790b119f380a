"""Agents written in Python: a function, or an agent of a framework."""

from skills_eval.agents.python.agent import PythonAgent

__all__ = ["PythonAgent"]
