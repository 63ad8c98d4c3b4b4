"""Runs a student's Pacman code on a layout: the problem class, the heuristic or the agent."""

from __future__ import annotations

import sys
from array import array
from collections import deque
from heapq import heappop, heappush
from struct import iter_unpack

from hstar_channel import Channel, load_object, pack_frames
from hstar_errors import WORKING_DIRECTORY, UsageError
from hstar_states import make_state_key

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from hstar_heuristic import HeuristicEvaluator
    from hstar_submission import PythonSubmission

ACTIONS = ["North", "South", "East", "West"]
BFS_NAMES = ("bfs", "breadthFirstSearch")


def create_game_state(rows: list[str]) -> Any:
    state = __import__("pacman").GameState()
    state.initialize(__import__("layout").Layout(rows), 0)
    return state


def get_successor_method(problem: Any) -> Any:
    """Returns the successor method of `problem`, whose name depends on the project's edition."""
    uses_expand = "expand" in vars(type(problem)) or not hasattr(problem, "getSuccessors")
    return problem.expand if uses_expand else problem.getSuccessors


def list_successors(problem: Any, state: Any) -> list[Any]:
    """Returns the (state, action, cost) triples of `state`, and rejects any other result."""
    result = get_successor_method(problem)(state)
    if not hasattr(result, "__iter__"):
        raise UsageError(f"the successors are {result!r:.200}, which is not a list")
    successors = list(result)
    for successor in successors:
        if not (
            isinstance(successor, (tuple, list))
            and len(successor) == 3
            and hasattr(successor[2], "real")
        ):
            raise UsageError(
                f"a successor is {successor!r:.200}, which is not (state, action, cost)"
            )
    return successors


def build_reference_search(algorithm: str) -> Any:
    """Returns a correct implementation of `algorithm` with Pacman's signature."""

    def search(problem: Any, heuristic: Any = lambda state, problem: 0) -> Any:
        frontier: list[Any] = [(0, 0, 0, problem.getStartState(), [])]
        closed = set()
        push_count = 0
        while frontier:
            _, _, g, state, actions = heappop(frontier)
            if problem.isGoalState(state):
                return actions
            if make_state_key(state) in closed:
                continue
            closed.add(make_state_key(state))
            for child, action, cost in list_successors(problem, state):
                push_count += 1
                h = heuristic(child, problem)
                priorities = {"bfs": push_count, "dfs": -push_count, "greedy": h}
                priority = priorities.get(algorithm, g + cost + h)
                heappush(frontier, (priority, push_count, g + cost, child, [*actions, action]))
        return None

    return search


def replace_searches(searches: list[tuple[str, str, str]]) -> None:
    """Replaces each (file, function, algorithm) by a correct search, under all of its names."""
    modules = [module for module in list(sys.modules.values()) if hasattr(module, "__dict__")]
    namespaces = [
        vars(module)
        for module in modules
        if (vars(module).get("__file__") or "").startswith(WORKING_DIRECTORY)
    ]
    for file, name, algorithm in searches:
        faulty_functions = [
            namespace.get(name)
            for namespace in namespaces
            if namespace["__file__"] == WORKING_DIRECTORY + file
        ]
        reference = build_reference_search(algorithm)
        for namespace in namespaces if any(faulty_functions) else []:
            namespace.update(
                {key: reference for key, value in namespace.items() if value is faulty_functions[0]}
            )


def cache_distances(module: Any, walls: Any) -> None:
    """Replaces `module.mazeDistance`, which runs a search on each call, by a cached version."""
    original = getattr(module, "mazeDistance", None)
    referenced_names = getattr(getattr(original, "__code__", None), "co_names", ())
    calls_bfs = any(name in referenced_names for name in BFS_NAMES)
    if not calls_bfs or "PositionSearchProblem" not in referenced_names:
        return
    free_cells = set(walls.asList(False))

    class DistanceCache(dict):  # type: ignore[type-arg]
        def __missing__(self, source: Any) -> Any:
            distances = self[source] = {source: 0} if source in free_cells else {}
            queue = deque(distances)
            while queue:
                x, y = cell = queue.popleft()
                for neighbor in ((x, y + 1), (x, y - 1), (x + 1, y), (x - 1, y)):
                    if neighbor in free_cells and neighbor not in distances:
                        distances[neighbor] = distances[cell] + 1
                        queue.append(neighbor)
            return distances

    distances_by_source = DistanceCache()

    def maze_distance(point1: Any, point2: Any, gameState: Any) -> Any:
        try:
            # An argument that is not a game state must fail as it does in the original.
            gameState.getWalls  # noqa: B018
            return distances_by_source[point2][point1]
        except (AttributeError, KeyError, TypeError):
            return original(point1, point2, gameState)  # type: ignore[misc]

    if original.__code__.co_argcount == 3:  # type: ignore[union-attr]
        module.mazeDistance = maze_distance


def cache_paths(search: Any) -> None:
    """Caches the results of `search.bfs` between two cells, which heuristics call repeatedly."""

    def add_cache(function: Any) -> Any:
        paths: dict[Any, Any] = {}

        def search_with_cache(problem: Any, *args: Any, **kwargs: Any) -> Any:
            if args or kwargs or type(problem).__name__ != "PositionSearchProblem":
                return function(problem, *args, **kwargs)
            endpoints = repr((problem.getStartState(), getattr(problem, "goal", id(problem))))
            if endpoints not in paths:
                paths[endpoints] = function(problem)
            return paths[endpoints][:] if type(paths[endpoints]) is list else function(problem)

        return search_with_cache

    for name in BFS_NAMES:
        if hasattr(search, name):
            setattr(search, name, add_cache(getattr(search, name)))


def create_food_grid_cache(food: Any, dots: list[tuple[int, int]]) -> Any:
    """Returns a lazy mapping from a bit mask over `dots` to a grid with a cached list and hash."""
    grid_class: Any = type(food)

    class Food(grid_class):  # type: ignore[misc]
        def asList(self, key: bool = True) -> Any:
            return (
                self.dots[:]
                if key and self.data == self.original_data
                else grid_class.asList(self, key)
            )

        def __hash__(self) -> int:
            return int(
                self.cached_hash if self.data == self.original_data else grid_class.__hash__(self)
            )

    class FoodGridCache(dict):  # type: ignore[type-arg]
        def __missing__(self, remaining: int) -> Any:
            grid = self[remaining] = Food(food.width, food.height)
            grid.dots = sorted(dot for bit, dot in enumerate(dots) if remaining >> bit & 1)
            for x, y in grid.dots:
                grid[x][y] = True
            grid.original_data = [column[:] for column in grid.data]
            grid.cached_hash = grid_class.__hash__(grid)
            return grid

    return FoodGridCache()


class PacmanSession:
    def __init__(
        self, channel: Channel, submission: PythonSubmission, evaluator: HeuristicEvaluator
    ) -> None:
        self.channel = channel
        self.submission = submission
        self.evaluator = evaluator
        self.function: Any = None
        self.problem: Any = None
        self.game: Any = None
        self.states: list[Any] = []

    def create_problem(self, request: dict[str, Any]) -> bytes:
        """Reloads the code and instantiates the problem. The reply is not empty if its states have
        the handout's food format."""
        self.function = self.submission.load_function(request)
        self.game = create_game_state(request["layout"])
        self.states = []
        cache_distances(load_object(request["file"], None), self.game.getWalls())
        cache_paths(sys.modules.get("search"))
        self.problem = load_object(request["file"], request["class"])(
            create_game_state(request["layout"])
        )
        start = self.problem.getStartState()
        food = self.game.getFood()
        if not (type(start) is tuple and len(start) == 2 and type(start[1]) is type(food)):
            return b""
        children = [successor[0] for successor in list_successors(self.problem, start)]
        has_food_states = all(
            type(child) in (tuple, list) and list(map(type, child)) == [tuple, type(food)]
            for child in children
        )
        return (
            b"food" if has_food_states and start == (self.game.getPacmanPosition(), food) else b""
        )

    def explore_states(self, request: dict[str, Any]) -> bytes:
        """Explores in breadth-first order. For each state, the reply has its successor count (-1
        for a goal), and then the state ID, action index and cost of each successor."""
        problem = self.problem
        states = self.states
        reply = array("d")
        states[:] = [problem.getStartState()]
        ids = {make_state_key(states[0]): 0}
        for self.channel.call_index, state in enumerate(states):
            if self.channel.call_index == request["max_states"]:
                break
            if problem.isGoalState(state):
                reply.append(-1)
                continue
            successors = list_successors(problem, state)
            reply.append(len(successors))
            for child, action, cost in successors:
                state_id = ids.setdefault(make_state_key(child), len(states))
                if state_id == len(states):
                    states.append(child)
                reply.extend([state_id, ACTIONS.index(action) if action in ACTIONS else 4, cost])
        return bytes(reply)

    def prepare_heuristic(self, request: dict[str, Any]) -> bytes:
        """Configures the evaluator for the explored states, or for the handout's food states."""
        heuristic = self.function
        problem = self.problem
        states = self.states
        grids = create_food_grid_cache(self.game.getFood(), [tuple(dot) for dot in request["dots"]])

        def decode_explored_states(data: bytes) -> Iterator[Any]:
            return (states[state_id] for state_id in memoryview(data).cast("I"))

        def decode_food_states(data: bytes) -> Iterator[Any]:
            return (((x, y), grids[remaining]) for x, y, remaining in iter_unpack("<iiQ", data))

        def check_food_unchanged(state: Any, problem: Any) -> Any:
            value = heuristic(state, problem)
            if state[1].data != state[1].original_data:
                raise UsageError("it modified the food grid in its argument", "impure")
            return value

        self.evaluator.decode = decode_explored_states if states else decode_food_states
        self.evaluator.function = heuristic if states else check_food_unchanged
        self.evaluator.goal = problem
        return b""

    def find_closest_dot_paths(self, request: dict[str, Any]) -> bytes:
        """Returns the agent's actions on each layout, or `?` and an invalid result's `repr`."""
        method = self.submission.load_function(request)
        replace_searches(request["replaced_searches"])
        owner = request["name"].rpartition(".")[0]
        results = []
        for self.channel.call_index, rows in enumerate(request["layouts"]):
            agent = [load_object(request["file"], owner)()] if owner else []
            actions = method(*agent, create_game_state(rows))
            is_valid = isinstance(actions, (list, tuple)) and all(
                action in ACTIONS for action in actions
            )
            results.append(" ".join(actions) if is_valid else f"?{actions!r:.200}")
        return pack_frames(*results)
