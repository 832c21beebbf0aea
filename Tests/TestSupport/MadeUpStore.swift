import Ambit
import Foundation

/// A store of random layers, with the values, roles and edits that an export finds hardest to keep.
struct MadeUpStore {
    private static let texts = [
        "Oak", "007", "12", "true", "2024-03-09", " padded ", "two\r\nlines", "<a href=\"x\">&amp;</a>]]>", "=1+1",
        "é🌳", "[1,2]", "POINT (1 2)", "https://example.org/?a=1&b=2", "3d", "NA", "<html><tr><td>a</td><td>b</td></tr>",
    ]
    private static let names = [
        "name", "title", "description", "desc", "cmt", "link", "link_text", "fix", "sat", "hdop", "ele", "z", "times",
        "layer", "WKT", "Latitude", "ambit_cut", "odd \"<&>\" name", "size", "seen", "time",
    ]

    let scratch: Scratch
    let store: Store
    private var dice: Dice

    /// GPX cannot hold records without a position, so a store for it has none.
    init(seed: Int, kinds: [Layer.Kind], hasUnplaced: Bool) async throws {
        (scratch, dice) = (try Scratch(), Dice(seed: seed))
        store = try scratch.open()
        for (number, kind) in kinds.enumerated() {
            let name = "\(kind)\(number)"
            let text = kind == .track ? track(day: 9 + number) : features(of: kind, hasUnplaced: hasUnplaced)
            var options = ImportOptions()
            options.tableKind = kind == .places ? .places : nil
            try await store.importSources([scratch.file(name, text)], options: options)
            try await edit(name, kind: kind)
        }
    }

    private mutating func edit(_ name: String, kind: Layer.Kind) async throws {
        guard kind != .track else {
            try scratch.sql("UPDATE \(name) SET ambit_flag = ambit_id % 2 WHERE ambit_id % 7 = \(dice.int(0...6))")
            return
        }
        // Only a source's fields are candidates, and of two with one name a user could not say which.
        let named = try scratch.sql(
            "SELECT f.name FROM ambit_fields f JOIN ambit_layers l ON l.id = layer WHERE l.name = '\(name)'")
        let all = try await store.layers().first { $0.name == name }?.fields ?? []
        let fields = all.filter { field in named.contains(field.name) && all.count { $0.name == field.name } == 1 }
        for (role, type) in [
            (FieldRole.name, FieldType.text), (.description, .text), (.time, .time), (.measure, .number),
        ] {
            let candidates = fields.filter { $0.type == type }
            if dice.chance(0.4), !candidates.isEmpty {
                try await store.setRole(role, to: dice.pick(candidates).name, in: name)
            }
        }
    }

    private mutating func features(of kind: Layer.Kind, hasUnplaced: Bool) -> String {
        let fields = Self.names.shuffled(using: &dice).prefix(dice.int(0...9)).map { ($0, dice.int(0...5)) }
        return (0..<dice.int(1...6)).map { number in
            let properties = fields.map { "\(quoted($0)):\(dice.chance(0.2) ? "null" : value(ofSort: $1))" }
            let nowhere = dice.pick(["null", #"{"type":"Point","coordinates":[20,99]}"#])
            let point = #"{"type":"Point","coordinates":\#(position(dice.double(-180...179), dice.double(-80...80)))}"#
            let geometry = kind == .shapes ? shape() : hasUnplaced && number > 0 && dice.chance(0.3) ? nowhere : point
            return #"{"type":"Feature","geometry":\#(geometry),"properties":{\#(properties.joined(separator: ","))}}"#
        }.joined(separator: "\n")
    }

    private mutating func value(ofSort sort: Int) -> String {
        switch sort {
        case 0: dice.pick(["0", "7", "-2.5", "1e-7", "1500.25"])
        case 1: dice.pick(["true", "false"])
        case 2: quoted("2024-03-0\(dice.int(1...9))T14:05:00" + dice.pick(["Z", ".25+05:30", "-08:00", ""]))
        case 3: dice.pick([#"[1,2.50,"x"]"#, #"{"a":{"b":[]}}"#, "[]"])
        case 4: quoted(String(dice.int(1...99)))
        default: quoted(dice.pick(Self.texts))
        }
    }

    private mutating func shape() -> String {
        let (x, y) = (dice.pick([3.1, 176.3, -179.9, 170]), dice.double(-60...60))
        func path(_ offsets: [(Double, Double)]) -> String {
            let vertices = offsets.map { position(Coordinate.wrap(longitude: x + $0), y + $1) }
            return "[\((dice.chance(0.5) ? vertices : vertices.reversed()).joined(separator: ","))]"
        }
        let line = #"{"type":"LineString","coordinates":\#(path([(-1, 0), (10, 1), (12, 5)]))}"#
        let rings = [path([(-1, 0), (10, 0), (12, 9), (0, 9)]), path([(2, 2), (6, 2), (6, 5)])]
        let polygon = #"{"type":"Polygon","coordinates":[\#(rings.prefix(dice.int(1...2)).joined(separator: ","))]}"#
        return dice.pick([line, polygon, #"{"type":"GeometryCollection","geometries":[\#(polygon),\#(line)]}"#])
    }

    private mutating func position(_ x: Double, _ y: Double) -> String {
        dice.chance(0.4) ? "[\(x),\(y),\(dice.pick([0, 55, -3.5]))]" : "[\(x),\(y)]"
    }

    /// Tracks come out of order, may share a name, and may cross 180°.
    private mutating func track(day: Int) -> String {
        let tracks = [8, 10, 12].shuffled(using: &dice).prefix(dice.int(1...3)).map { hour in
            let (start, clock) = (dice.pick([7.25, 179.9945]), dice.pick(["Z", "+01:00"]))
            let isTimed = dice.chance(0.85)
            let segments = (0..<dice.int(1...3)).map { segment in
                (0..<dice.int(1...9)).map { step in
                    let longitude = Coordinate.wrap(longitude: start + Double(segment * 10 + step) / 1000)
                    let time = "<time>2024-03-\(day + 10)T\(hour + 10):\(segment)\(step):00\(clock)</time>"
                    let extras = ["<ele>\(dice.int(0...3))</ele>", "<sat>7</sat>", "<hr>90</hr>", "<cmt>Gate</cmt>"]
                    return "<trkpt lat='\(Double(day) + dice.double(0...0.0002))' lon='\(longitude)'>"
                        + (isTimed ? time : "") + extras.filter { _ in dice.chance(0.5) }.joined() + "</trkpt>"
                }.joined()
            }
            let name = dice.pick(["", "<name>Run</name>", "<name>Run &amp; swim</name>"])
            return "<trk>\(name)\(segments.map { "<trkseg>\($0)</trkseg>" }.joined())</trk>"
        }
        return "<gpx>\(tracks.joined())</gpx>"
    }

    private func quoted(_ text: String) -> String {
        String(decoding: (try? JSONEncoder().encode(text)) ?? Data(), as: UTF8.self)
    }
}
