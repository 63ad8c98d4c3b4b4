//! The headings of the columns of edge lists and tables, in order of precedence.
//!
//! Each is in lower case and Unicode form NFC, without spaces or punctuation.

#[rustfmt::skip]
pub const FROM: &[&str] = &[
    "from", "source", "src", "origin", "start", "node1", "city1", "state1", "fromnode", "u", "tail",
    "von", "quelle", "startknoten", "startort", "de", "depuis", "départ", "depart", "origine",
    "desde", "origen", "origem", "da", "partenza", "van", "fra", "från", "od", "skąd", "odkud",
    "откуда", "из", "от", "nereden", "起点", "起點", "始点", "从", "出发", "出発", "출발",
];

#[rustfmt::skip]
pub const TO: &[&str] = &[
    "to", "target", "destination", "dest", "dst", "end", "node2", "city2", "state2", "tonode", "v",
    "head", "neighbor", "neighbour", "successor", "nach", "ziel", "zielknoten", "zielort", "bis",
    "vers", "arrivée", "arrivee", "cible", "hasta", "hacia", "destino", "para", "destinazione",
    "arrivo", "naar", "til", "till", "do", "dokąd", "kam", "куда", "в", "до", "nereye",
    "终点", "終點", "終点", "到", "到达", "到着", "도착", "à", "a",
];

#[rustfmt::skip]
pub const COST: &[&str] = &[
    "cost", "weight", "distance", "dist", "length", "w", "kosten", "gewicht", "entfernung",
    "distanz", "länge", "coût", "cout", "poids", "costo", "coste", "custo", "peso", "distancia",
    "distância", "distanza", "afstand", "kostnad", "koszt", "стоимость", "вес", "расстояние",
    "距离", "距離", "代价", "权重", "コスト", "비용",
];

#[rustfmt::skip]
pub const STATE: &[&str] = &[
    "state", "node", "name", "city", "vertex", "cell", "board", "id", "knoten", "zustand", "stadt",
    "ort", "état", "nœud", "noeud", "sommet", "ville", "estado", "nodo", "ciudad", "cidade",
    "stato", "città", "вершина", "узел", "город", "节点", "状态", "城市",
];

#[rustfmt::skip]
pub const HEURISTIC: &[&str] = &[
    "h", "heuristic", "value", "estimate", "hvalue", "heuristik", "wert", "schätzung",
    "heuristique", "valeur", "heurística", "heuristica", "valor", "euristica", "valore",
    "эвристика", "启发值", "估计值",
];

pub const X: &[&str] = &["x", "lon", "lng", "longitude"];
pub const Y: &[&str] = &["y", "lat", "latitude"];
pub const ROW: &[&str] = &["row", "r", "zeile", "ligne", "fila", "行"];
pub const COLUMN: &[&str] = &["col", "column", "c", "spalte", "colonne", "columna", "列"];
