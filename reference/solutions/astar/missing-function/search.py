# Has the imports of the starter file, and no function.
from heapq import heappop, heappush
from itertools import count
