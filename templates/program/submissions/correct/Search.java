import java.io.*;
import java.nio.file.*;
import java.util.*;

public class Search {
    static final PrintWriter out = new PrintWriter(System.out);

    static class Node implements Comparable<Node> {
        String state;
        long g, f;
        Node parent;

        Node(String state, long g, long f, Node parent) {
            this.state = state;
            this.g = g;
            this.f = f;
            this.parent = parent;
        }

        public int compareTo(Node other) {
            return Long.compare(f, other.f);
        }
    }

    static void astar(String file) throws IOException {
        StringTokenizer in = new StringTokenizer(Files.readString(Path.of(file)));
        int states = Integer.parseInt(in.nextToken()), edges = Integer.parseInt(in.nextToken());
        String start = in.nextToken(), goal = in.nextToken();
        Map<String, Long> h = new HashMap<>(), best = new HashMap<>();
        Map<String, List<String[]>> steps = new HashMap<>();
        while (states-- > 0) {
            String state = in.nextToken();
            h.put(state, Long.parseLong(in.nextToken()));
            steps.put(state, new ArrayList<>());
        }
        while (edges-- > 0) steps.get(in.nextToken()).add(new String[] {in.nextToken(), in.nextToken()});

        PriorityQueue<Node> frontier = new PriorityQueue<>();
        frontier.add(new Node(start, 0, 0, null));
        best.put(start, 0L);
        while (!frontier.isEmpty()) {
            Node node = frontier.poll();
            if (node.g > best.get(node.state)) continue;
            if (node.state.equals(goal)) {
                LinkedList<String> path = new LinkedList<>();
                for (Node on = node; on != null; on = on.parent) path.addFirst(on.state);
                out.append("cost ").println(node.g);
                out.append("path ").println(path);
                return;
            }
            out.append("expand ").println(node.state);
            for (String[] step : steps.get(node.state)) {
                long g = node.g + Long.parseLong(step[1]);
                if (g < best.getOrDefault(step[0], Long.MAX_VALUE)) {
                    best.put(step[0], g);
                    frontier.add(new Node(step[0], g, g + h.get(step[0]), node));
                }
            }
        }
        out.println("no path");
    }

    static void puzzle(String goal) throws IOException {
        List<String> goalTiles = List.of(goal.split(","));
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = in.readLine()) != null; ) {
            String[] tiles = line.split(" ");
            int total = 0;
            for (int index = 0; index < 9; index++) {
                int goalIndex = goalTiles.indexOf(tiles[index]);
                if (!tiles[index].equals("0")) total += Math.abs(index / 3 - goalIndex / 3) + Math.abs(index % 3 - goalIndex % 3);
            }
            out.println(total);
        }
    }

    public static void main(String[] arguments) throws IOException {
        if (arguments[0].equals("astar")) astar(arguments[1]);
        else puzzle(arguments[1]);
        out.flush();
    }
}
