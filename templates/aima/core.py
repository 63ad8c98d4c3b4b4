"""The part of aima-python's interface that the sample class needs."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any


@dataclass
class Problem:
    initial: Any
    goal: Any = None

    def goal_test(self, state: Any) -> bool:
        return bool(state == self.goal)

    def path_cost(self, cost_so_far: float, state: Any, action: Any, child: Any) -> float:
        return cost_so_far + 1


@dataclass
class Node:
    state: Any
    parent: Node | None = None
    action: Any = None
    path_cost: float = 0

    def expand(self, problem: Any) -> list[Node]:
        successors = [
            (action, problem.result(self.state, action)) for action in problem.actions(self.state)
        ]
        return [
            Node(child, self, action, problem.path_cost(self.path_cost, self.state, action, child))
            for action, child in successors
        ]
