#include <cstdlib>
#include <fstream>
#include <iostream>
#include <map>
#include <queue>
#include <string>
#include <tuple>
#include <vector>
using namespace std;

void astar(const char* file) {
    ifstream in(file);
    int states, edges;
    string start, goal, a, b;
    in >> states >> edges >> start >> goal;
    map<string, long> h, best{{start, 0}};
    map<string, string> parent;
    map<string, vector<pair<string, long>>> steps;
    for (long value; states-- > 0 && in >> a >> value;) h[a] = value;
    for (long cost; edges-- > 0 && in >> a >> b >> cost;) steps[a].push_back({b, cost});

    using Entry = tuple<long, long, string>;
    priority_queue<Entry, vector<Entry>, greater<Entry>> frontier;
    frontier.push({h[start], 0, start});
    while (!frontier.empty()) {
        auto [f, g, state] = frontier.top();
        frontier.pop();
        if (g > best[state]) continue;
        if (state == goal) {
            string path = state;
            while (state != start) path = (state = parent[state]) + " " + path;
            cout << "cost " << g << "\npath " << path << "\n";
            return;
        }
        cout << "expand " << state << "\n";
        for (auto& [child, cost] : steps[state]) {
            if (!best.count(child)) {
                best[child] = g + cost;
                parent[child] = state;
                frontier.push({g + cost + h[child], g + cost, child});
            }
        }
    }
    cout << "no path\n";
}

void puzzle(const string& goal) {
    int goal_index[9], tile, total = 0;
    for (int index = 0; index < 9; index++) goal_index[goal[2 * index] - '0'] = index;
    for (int index = 0; cin >> tile; index = (index + 1) % 9) {
        total += abs(index / 3 - goal_index[tile] / 3) + abs(index % 3 - goal_index[tile] % 3);
        if (index == 8) cout << total << "\n", total = 0;
    }
}

int main(int, char** arguments) {
    ios::sync_with_stdio(false);
    cin.tie(nullptr);
    string(arguments[1]) == "astar" ? astar(arguments[2]) : puzzle(arguments[2]);
}
